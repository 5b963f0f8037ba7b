import t from 'tap';
import { createBoardSuite } from '../../../../tools/hil/suites/boards.ts';
import { openBench, runTest } from './benches.ts';

const bench = await openBench(t);
const encoder = bench.boards.find(({ path }) => path === 'Encoder');

function createEncoderTests(overrides, declaredVersion?) {
  const rig = { bench: { firmware: { Encoder: declaredVersion } } };
  return createBoardSuite({ absent: bench.absent, rig, boards: [{ ...encoder, ...overrides }] });
}

for (const [identity, declaredVersion, expected] of [
  [{ image: 'A', version: 1 }, undefined, undefined],
  [{ image: 'A', version: 1, doubt: 'doubt' }, undefined, /doubt/],
  [{ image: 'A', version: 1, doubt: 'doubt' }, 1, undefined],
  [{ image: '', version: 1, doubt: 'doubt' }, 1, undefined],
  [{ image: 'A', version: 0, doubt: 'doubt' }, 0, undefined],
  [{ image: '', version: 0, doubt: 'doubt' }, 0, /doubt/],
  [{ image: 'A', version: 1, wrongImage: 'wrong image' }, 1, /wrong image/],
  [{ image: 'A', version: 1 }, 2, /expected 0x00000002; received 0x00000001/],
]) {
  t.test(
    `${JSON.stringify(identity)} with the declared version ${declaredVersion} ${expected ? 'fails' : 'passes'}`,
    async (t) => {
      const result = runTest(bench, createEncoderTests({ identity }, declaredVersion), 'firmware');
      await (expected ? t.rejects(result, expected) : t.resolves(result));
    },
  );
}

t.test('the firmware test is skipped only for a board with no identity', async (t) => {
  t.strictSame(
    [encoder.identity, undefined].map((identity) => createEncoderTests({ identity })[1].skip),
    [false, 'its map has no version register'],
  );
});

t.test('an unresponsive board fails with its link finding', async (t) => {
  const findings = ['timing', 'link'].map((category) => ({ category, message: `${category} error` }));
  await t.rejects(runTest(bench, createEncoderTests({ isUnresponsive: true, findings }), 'answers'), /link error/);
});

t.test('only a board behind a PGP link is tested over that link', async (t) => {
  t.strictSame(
    createBoardSuite(bench)
      .map(({ name }) => name)
      .filter((name) => name.includes('PGP')),
    ['Encoder: the board answers over its PGP link'],
  );
});

t.test('the temperature is measured with its limits', async (t) => {
  t.hasStrict(await runTest(bench, createEncoderTests({}), 'overheating'), [{ min: -40, max: 85, units: 'degC' }]);
});

t.test('a responsive board must answer a register read', async (t) => {
  const tests = createEncoderTests({});
  await t.resolves(runTest(bench, tests, 'answers'));
  t.capture(
    encoder.node.values().find(({ info }) => info.kind === 'field'),
    'get',
    () => Promise.reject(new Error('injected')),
  );
  await t.rejects(runTest(bench, tests, 'answers'), /injected/);
});
