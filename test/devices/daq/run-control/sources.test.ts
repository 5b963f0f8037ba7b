import t from 'tap';
import { Sources } from '../../../../devices/daq/run-control/sources.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { HEADER_DECODER, createHeaderFrames } from '../readout/batches.ts';

const TIMEOUT_MS = 100;

async function openSources() {
  const clock = new VirtualClock();
  const sources = new Sources(clock);
  const detector = { createDecoder: () => HEADER_DECODER, layout: { group: 0 }, stream: {} };
  const board = { openStream: async () => ({ receive() {} }) };
  await sources.open({ mask: 1 }, [detector, detector], [board, board], { onTransition() {}, onEvents() {} });
  sources.setMode('drain');
  const sendHeaders = (source, ...headers) => void sources.readouts[source].receive(createHeaderFrames(...headers));
  return { clock, sources, sendHeaders };
}

t.test('waitForTransition resolves at the last arrival, even if a SlowUpdate followed the first', async (t) => {
  const { clock, sources, sendHeaders } = await openSources();
  sendHeaders(0, { pulseId: 1, name: 'Enable' }, { pulseId: 2, name: 'SlowUpdate' });
  clock.after(5, () => sendHeaders(1, { pulseId: 1, name: 'Enable' }));
  t.strictSame([await sources.waitForTransition('Enable', TIMEOUT_MS), clock.nowMs()], [[], 5]);
});

t.test('waitForTransition returns the missing sources at the timeout', async (t) => {
  const { clock, sources, sendHeaders } = await openSources();
  sendHeaders(0, { pulseId: 1, name: 'Enable' });
  t.strictSame([await sources.waitForTransition('Enable', TIMEOUT_MS), clock.nowMs()], [[1], TIMEOUT_MS]);
});

for (const [lastFrameMs, isDrained] of [
  [70, true],
  [90, false],
]) {
  t.test(
    `waitForDrain ${isDrained ? 'resolves' : 'rejects'} if the last frame arrives at ${lastFrameMs} ms`,
    async (t) => {
      const { clock, sources, sendHeaders } = await openSources();
      for (let timeMs = 10; timeMs <= lastFrameMs; timeMs += 20)
        clock.after(timeMs, () => sendHeaders(0, { pulseId: timeMs }));
      const drain = sources.waitForDrain(TIMEOUT_MS);
      await (isDrained ? t.resolves(drain) : t.rejects(drain, /Frames still arrive after 100 ms/));
    },
  );
}

t.test('there is no backlog while every consumer is idle', async (t) => {
  t.equal((await openSources()).sources.backlog, undefined);
});
