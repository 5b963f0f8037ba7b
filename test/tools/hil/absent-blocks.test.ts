import { readFileSync } from 'node:fs';
import t from 'tap';
import { AbsentBlocks } from '../../../devices/regression/absent-blocks.ts';
import { Checks } from '../../../devices/regression/checks.ts';
import { Skipped } from '../../../devices/regression/test.ts';
import { open } from '../../../tools/api/open.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { getMessages, runSuites } from '../../support/regression.ts';
import { captureError } from '../../support/trees.ts';

const SYSMON = 'Encoder.Core.AxiSysMonUltraScale';
const SUITES = ['boards', 'registers', 'links', 'counter'];

const createBenchFile = (t, absent) =>
  createTemporaryDirectory(t)(
    'bench.yml',
    `boards: { Encoder: { board: encoder-kcu105, link: 'sim:' } }\nbench: { absent: ${JSON.stringify(absent)} }\n`,
  );

t.test('tests of absent blocks are skipped with the reason, and the blocks are never accessed', async (t) => {
  const trace = createTemporaryDirectory(t)('trace.jsonl');
  const rig = createBenchFile(t, [SYSMON, 'Encoder.Core.Sfp[*]', '**.Pgp4AxiL', 'Encoder.Core.AxiMicronN25Q[*]']);
  const report = await runSuites({ rig, trace }, { suites: SUITES });
  t.strictSame(getMessages(report, 'failed'), {});
  t.hasStrict(getMessages(report, 'skipped'), {
    'Encoder: the FPGA is not overheating': `${SYSMON} is absent (bench.absent)`,
    'Encoder: no PGP link flaps': 'Encoder.Core.Pgp4AxiL is absent (bench.absent)',
    'Encoder.Core.Sfp[1]: every register answers': 'Encoder.Core.Sfp[1] is absent (bench.absent)',
  });
  t.match(readFileSync(trace, 'utf8'), /ScratchPad/);
  t.notMatch(readFileSync(trace, 'utf8'), /SysMon|Pgp4AxiL|Sfp/);
});

t.test('a sequence that reads an absent block is skipped', async (t) => {
  const sequence = createTemporaryDirectory(t)('cold.yml', `steps:\n  - { expect: ${SYSMON}.Temperature, max: -100 }`);
  const run = (absent) => runSuites({ rig: createBenchFile(t, absent) }, { suites: [], files: [sequence] });
  t.equal((await run([SYSMON])).results[0].outcome, 'skipped');
  t.equal((await run([])).results[0].outcome, 'failed');
});

t.test('a health check of an absent block is skipped, and an unknown one is an error', async (t) => {
  await using root = await open({ rig: createBenchFile(t, []) });
  const check = new Checks({ root, absent: new AbsentBlocks(root, [SYSMON]) });
  t.type(await captureError(check.assertHealthy(root, 'Temperature')), Skipped);
  t.match(await captureError(check.assertHealthy(root, 'Temprature')), { message: /no health check named Temprature/ });
});

for (const [path, message] of [
  ['Encoder.Core.AxiSysMonUltraScal', /in bench.absent.*Did you mean.*AxiSysMonUltraScale/],
  ['**.Flash', /"\*\*.Flash" in bench.absent. The pattern matches no node/],
  ['', /matches the root/],
]) {
  t.test(`the path "${path}" is an error`, async (t) => {
    t.match(await captureError(runSuites({ rig: createBenchFile(t, [path]) })), { name: 'InputError', message });
  });
}
