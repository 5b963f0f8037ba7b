// The whole rig, across real sockets.
import t from 'tap';
import { runScampJson } from '../support/cli.ts';
import { createTemporaryDirectory, startService } from '../support/programs.ts';
import { openTree } from '../support/trees.ts';

t.test('with an ATCA XPM over RSSI and the PLC over UDP, a run is recorded and the monitor is live', async (t) => {
  const file = createTemporaryDirectory(t);
  const { rig } = await startService(t, `sim --atca --out ${file('rig.yml')}`);
  t.match(rig.boards.Xpm.link, /^udp:/);
  const summary = await runScampJson(`record --rig ${file('rig.yml')} --events 5000 --out ${file()}`);
  t.hasStrict(summary, { events: 5000, emulated: true, policy: 'merge' });
  t.ok(summary.interpolationError.largest < 0.1);
  const root = await openTree(t, { rig: file('rig.yml') });
  await root.RunControl.Start.exec();
  const rate = root.node('Xpm.XPM.Monitor.Group[0].AcceptRate');
  await t.resolves(rate.waitFor((hertz) => hertz > 0 && hertz < 11_000, { timeoutMs: 30_000 }));
});

t.test('a board that restarted is reported as such', async (t) => {
  const { rig } = await startService(t, 'sim --board encoder-kcu105');
  const root = await openTree(t, { rig });
  await root.Board.Core.AxiVersion.UpTimeCnt.waitFor((seconds) => seconds >= 3, { timeoutMs: 30_000 });
  await root.Board.boards();
  await root.Sim.PowerCycle.Encoder.exec();
  const [{ findings }] = await root.Board.boards();
  t.match(findings.map(({ message }) => message).join(), /restarted/);
});
