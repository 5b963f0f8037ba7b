import t from 'tap';
import { openReplayLink } from '../../../../tree/transport/replay/replay-link.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const READ = { op: 'read', addr: '0x4', data: ['0x7'] };
const WRITE = { op: 'write', addr: '0x8', data: ['0x1', '0x2', '0x3', '0x4', '0x5'], at: 'Gain' };
const WRITTEN_WORDS = Uint32Array.of(1, 2, 3, 4, 5);

function openReplay(t, ...entries: object[]) {
  const text = entries.map((entry) => JSON.stringify(entry)).join('\n');
  return openReplayLink(`replay:${createTemporaryDirectory(t)('trace.jsonl', text)}`);
}

t.test('calls in trace order return their results synchronously', async (t) => {
  const link = await openReplay(t, READ, WRITE, { ...READ, op: 'post' });
  t.equal(link.bus.maxWords, WRITTEN_WORDS.length);
  t.strictSame(link.bus.read(4, 1), Uint32Array.of(7));
  t.equal(link.bus.write(8, WRITTEN_WORDS), undefined);
  t.equal(link.bus.write(4, Uint32Array.of(7), true), undefined);
  await t.resolves(link.close());
});

t.test('concurrent calls may precede their position in the trace', async (t) => {
  const { bus } = await openReplay(t, READ, WRITE);
  t.strictSame(await Promise.all([bus.write(8, WRITTEN_WORDS), bus.read(4, 1)]), [undefined, Uint32Array.of(7)]);
});

t.test('a recorded failure is thrown', async (t) => {
  const { bus } = await openReplay(t, { op: 'read', addr: '0x4', words: 1, error: { kind: 'bus', reason: 'DECERR' } });
  t.throws(() => bus.read(4, 1), { kind: 'bus', reason: 'DECERR' });
});

for (const [name, callBus, expectedMessage] of [
  [
    'address',
    (bus) => bus.read(8, 1),
    /:1: it reads 1 word at 0x00000008, where the trace reads 1 word at 0x00000004\.$/,
  ],
  ['count', (bus) => bus.read(4, 2), /it reads 2 words at/],
  ['operation', (bus) => bus.write(4, Uint32Array.of(7)), /it writes 0x00000007 to 0x00000004,/],
] as const) {
  t.test(`a different ${name} is a divergence, and fails later calls`, async (t) => {
    const link = await openReplay(t, READ);
    await t.rejects(callBus(link.bus), expectedMessage);
    t.throws(() => link.bus.read(4, 1), expectedMessage);
    await t.resolves(link.close());
  });
}

t.test('the divergence is that of the call with the same target, from its first differing word', async (t) => {
  const { bus } = await openReplay(t, WRITE);
  await t.rejects(
    Promise.all([bus.read(0, 1), bus.write(8, WRITTEN_WORDS.with(1, 9))]),
    /it writes 0x00000009 0x00000003 0x00000004 0x00000005 to 0x0000000c, where the trace writes 0x00000002 .*\(Gain\)\.$/,
  );
});

t.test('a call after the end of the trace is a divergence', async (t) => {
  const { bus } = await openReplay(t);
  await t.rejects(bus.read(4, 1), /at its end: the run continues, and reads 1 word/);
});

t.test('close rejects if the trace has more operations', async (t) => {
  await t.rejects(
    (await openReplay(t, WRITE)).close(),
    /it ends, where the trace writes .*0x00000004 \.\.\. to 0x00000008/,
  );
});

t.test('an auxiliary read is not part of the sequence', async (t) => {
  const link = await openReplay(t, { ...READ, auxiliary: true });
  t.strictSame(link.bus.readAuxiliary(4, 1), Uint32Array.of(7));
  await t.resolves(link.close());
});

t.test('the link requires a file', (t) => t.rejects(openReplayLink('replay:'), /must be replay:FILE/));
