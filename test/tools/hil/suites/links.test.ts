import t from 'tap';
import { Skipped } from '../../../../devices/regression/test.ts';
import { createLinkSuite } from '../../../../tools/hil/suites/links.ts';
import { findTest, openBench, runTest } from './benches.ts';

const runLinkTest = (bench, title) => runTest(bench, createLinkSuite(bench), title);
const openCard = (t, bench = {}) =>
  openBench(t, { sim: false, rig: { boards: { Card: { board: 'kcu1500-pgp4', link: 'sim:' } }, bench } });

t.test('a board has PGP, timing and oscillator tests only if it has those blocks', async (t) => {
  const tests = createLinkSuite(await openBench(t));
  const listBoards = (title) => tests.filter(({ name }) => name.includes(title)).map(({ board }) => board.name);
  t.strictSame(['no PGP link flaps', 'is locked', 'reference clock'].map(listBoards), [
    ['Encoder', 'Card'],
    ['Encoder', 'Tdet'],
    ['Tdet'],
  ]);
});

t.test('cell errors fail the error test, and not the flap test', async (t) => {
  const bench = await openBench(t, { faults: ['pgp-cell-errors'] });
  await t.rejects(runLinkTest(bench, 'Card: no PGP cell'), { kind: 'expectation' });
  await t.resolves(runLinkTest(bench, 'Card: no PGP link flaps'));
});

t.test('the PGP tests are skipped if no link has been up, and fail if a link has no channels', async (t) => {
  const bench = await openCard(t, { absent: ['Card.Lane[0]'] });
  t.type(await t.rejects(runLinkTest(bench, 'is up'), { message: 'no PGP link is in use' }), Skipped);
  t.capture(bench.root.node('Card.Lane[1].Ctrl.NUM_VC_G'), 'get', async () => 0);
  await t.rejects(runLinkTest(bench, 'is up'), { expected: 'at least 1' });
});

t.test('a PGP test lists the present links, or every link if all are absent', async (t) => {
  const countNodes = async (absent) => findTest(createLinkSuite(await openCard(t, { absent })), 'is up').nodes.length;
  t.strictSame([await countNodes(['Card.Lane[0]']), await countNodes(['Card'])], [7, 8]);
});

t.test('the timing lock test is skipped for a receiver that lacks the TimingLink health check', async (t) => {
  const bench = await openBench(t);
  await t.resolves(runLinkTest(bench, 'Encoder: the timing link is locked'));
  t.capture(bench.root.find('Encoder.**.TimingFrameRx')[0], 'health', async () => [{ name: 'Other' }]);
  t.type(
    await t.rejects(runLinkTest(bench, 'Encoder: the timing link is locked'), /no health check named TimingLink/),
    Skipped,
  );
});

t.test('the CRC test fails if no frame arrived', async (t) => {
  const bench = await openBench(t);
  await t.resolves(runLinkTest(bench, 'Encoder: no timing CRC'));
  t.capture(bench.root.find('Encoder.**.TimingFrameRx.FidCount')[0], 'get', async () => 7);
  await t.rejects(runLinkTest(bench, 'Encoder: no timing CRC'), { expected: 'frames to check' });
});
