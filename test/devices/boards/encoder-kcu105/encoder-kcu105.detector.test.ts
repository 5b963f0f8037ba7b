import t from 'tap';
import { encoderKcu105 } from '../../../../devices/boards/encoder-kcu105/encoder-kcu105.ts';
import { getValues, openEmulatedBoards } from '../../../support/emulated-rig.ts';

const LAYOUT = { name: 'Encoder', id: { name: 'hrencoder' } };
const PLAN = { group: 0, pauseThreshold: 16, delayTicks: 42, triggerDelayNs: 105_765.4 };

async function loadDetector(t) {
  const { roots } = await openEmulatedBoards(t, ['encoder-kcu105']);
  return { board: roots[0], detector: await encoderKcu105.detector.load(roots[0], LAYOUT) };
}

t.test('configure starts a run with the timing message bypassed, and disconnect stops it', async (t) => {
  const { board, detector } = await loadDetector(t);
  await detector.configure(PLAN);
  t.strictSame(await getValues(board, ['RunState', 'App.EventBuilder.Bypass']), [true, 4]);
  await detector.disconnect();
  t.equal(await board.RunState.get(), false);
});

t.test('before BeginRun, the stream description has the settings and no axis block', async (t) => {
  const { detector } = await loadDetector(t);
  const { configuration } = await detector.describeStream(PLAN);
  t.equal(configuration.length, 1);
  t.hasStrict(configuration[0].values, { 'user.delay_ns': 105_765, 'expert.TriggerDelay': 42 });
});
