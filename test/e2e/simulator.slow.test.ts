import t from 'tap';
import { open } from '../../tools/api/open.ts';
import { runScamp, runScampJson } from '../support/cli.ts';
import { startMockSimulator } from '../support/mock-simulator.ts';
import { createTemporaryDirectory, startService } from '../support/programs.ts';

const BOARD = 'encoder-kcu105';

async function openSimulator(t, options = {}) {
  const simulator = await startMockSimulator(t);
  const root = await open({ board: BOARD, link: simulator.link, ...options });
  t.after(() => root.close());
  return { simulator, root };
}

t.test('a recording runs on simulated time with default options, and is labeled', async (t) => {
  const { link } = await startMockSimulator(t);
  const target = `--board ${BOARD} --link ${link}`;
  const prepared = await runScamp(`run bringup configure clearreadout ${target}`);
  t.equal(prepared.status, 0, prepared.stderr);
  t.match(prepared.stderr, /^SIMULATED: encoder-kcu105/);
  const summary = await runScampJson(`record --events 20 --out ${createTemporaryDirectory(t)()} ${target}`);
  t.hasStrict(summary, { events: 20, simulated: true, warnings: [] });
  t.hasStrict(await runScampJson(['dump', '--check', summary.files[0]]), { simulated: true, L1Accept: 20, damaged: 0 });
});

t.test('a sleep lasts for its length in simulated time', async (t) => {
  const { simulator, root } = await openSimulator(t);
  await root.tree.clock.sleep(0.2);
  t.ok(simulator.clock.nowMs() >= 0.2, `${simulator.clock.nowMs()} ms passed`);
});

t.test('a read is not retried', async (t) => {
  const { simulator, root } = await openSimulator(t, { timeoutMs: 50, retries: 3 });
  simulator.isResponsive = false;
  await t.rejects(root.App.Fmc.Position.get(), { name: 'NoReplyError' });
  t.equal(simulator.requestCount, 1);
});

t.test('the transition timeout is simulated time', async (t) => {
  const { root } = await openSimulator(t, { transitionTimeout: '10us' });
  await root.RunControl.BringUp.exec();
  await t.rejects(root.RunControl.Configure.exec(), /did not arrive .* in 0\.01 ms/);
});

t.test('a client of a server follows simulated time', async (t) => {
  const simulator = await startMockSimulator(t);
  const { server } = await startService(t, `serve --board ${BOARD} --link ${simulator.link} --listen 127.0.0.1:0`);
  await using root = await open({ server });
  await root.tree.clock.sleep(0.2);
  t.ok(simulator.clock.nowMs() >= 0.2, `${simulator.clock.nowMs()} ms passed`);
});

t.test('a block that the simulation omits is a warning', async (t) => {
  const { simulator, root } = await openSimulator(t);
  const monitor = root.Core.AxiSysMonUltraScale;
  simulator.slaveErrorAddress = monitor.Temperature.inputs[0].info.address;
  const findings = await monitor.health();
  t.strictSame(
    findings.map(({ severity, unread }) => ({ severity, unread })),
    [{ severity: 'warning', unread: true }],
  );
});

t.test('a rig cannot mix simulated time with another time base', async (t) => {
  const boards = { A: { board: BOARD, link: 'tcp://127.0.0.1:1?simulator=true' }, B: { board: 'xpm', link: 'sim:' } };
  await t.rejects(open({ rig: { boards } }), /B does not have simulator=true/);
});

t.test('the rig sets the transition timeout, and the option replaces it', async (t) => {
  const rig = { boards: { Encoder: { board: BOARD, link: 'sim:' } }, runControl: { transitionTimeout: '30s' } };
  await using fromRig = await open({ rig });
  await using fromOption = await open({ rig, transitionTimeout: '2min' });
  t.equal(await fromRig.RunControl.TimeoutMs.get(), 30_000);
  t.equal(await fromOption.RunControl.TimeoutMs.get(), 120_000);
});
