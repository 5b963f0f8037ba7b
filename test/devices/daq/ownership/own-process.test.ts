// The writes that an active run rejects within its own process.
import { readFileSync } from 'node:fs';
import t, { type Test } from 'tap';
import { readEvents } from '../../../../devices/daq/scripts.ts';
import { XpmLink } from '../../../../devices/wiring/wiring.ts';
import { open } from '../../../../tools/api/open.ts';
import { bypassClaim } from '../../../../tree/access/claim.ts';
import { runForClient } from '../../../../tree/base/call-context.ts';
import { loadConfig } from '../../../../tree/config/index.ts';
import type { Node } from '../../../../tree/model/index.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const REFUSAL = { message: new RegExp(`is in use by an unrecorded run of pid ${process.pid} of user`) };
const XPM = 'Xpm.XPM.XpmApp';
const TDET = 'Tdet.PcieControl.DevKcu1500';
const TDET_BUFFER = `${TDET}.TDetTiming.TriggerEventManager.TriggerEventBuffer`;

/** A path, and the value to set. A command has none. */
type Write = readonly [path: string, value?: unknown];

const REFUSED_WRITES: Write[] = [
  ['Encoder.App.Fmc.PositionReset'],
  ['Encoder.App.Fmc.Polarity', true],
  ['Encoder.App.Fmc.CountsPerMicroradian', 100],
  ['Encoder.App.Fmc.AngleSign', -1],
  ['Encoder.App.Fmc.AngleOffset', 5],
  ['Encoder.App.TimingRx.TimingPhyMonitor.UseMiniTpg', true],
  ['Encoder.App.TimingRx.TriggerEventManager.TriggerEventBuffer[0].TriggerDelay', 1],
  ['Encoder.App.EventBuilder.Blowoff', true],
  ['Encoder.Core.AxiVersion.FpgaReload'],
  ['Encoder.BringUp'],
  ['Card.Lane[0].Ctrl.TxDisable', true],
  ['Card.AxiPcieCore.AxiVersion.UserRst'],
  [`${TDET}.TDetSemi.Enable_0`, 0],
  [`${TDET_BUFFER}[0].Partition`, 5],
  [`${TDET}.TDetTiming.TimingFrameRx.C_RxReset`],
  [`${XPM}.Group[0].Rate`, '1kHz'],
  [`${XPM}.Group[1].L0Delay`, 50],
  [`${XPM}.groupL0Disable`, 0b1000_0001],
  [`${XPM}.stepGroup7`, 1],
  [`${XPM}.Link[${XpmLink.encoder}].fullMask`, 0],
  [`${XPM}.Link[${XpmLink.encoder}].fullEn`, 0],
  [`${XPM}.Link[${XpmLink.tdet}].txReset`, 1],
  [`${XPM}.commonL0Delay`, 5],
  ['Xpm.XPM.BringUp'],
];

const ALLOWED_WRITES: Write[] = [
  ['Encoder.Core.AxiVersion.ScratchPad', 7],
  ['Sim.Encoder.Step', 1000],
  ['Card.Lane[1].Ctrl.TxDisable', true],
  ['Card.CountReset'],
  [`${TDET}.TDetSemi.Enable_1`, 1],
  [`${TDET_BUFFER}[1].Partition`, 5],
  [`${XPM}.Group[7].Rate`, '1kHz'],
  [`${XPM}.groupL0Disable`, 0b1000_0000],
  [`${XPM}.Link[${XpmLink.plc}].fullEn`, 0],
  [`${XPM}.Link[${XpmLink.plc}].fullMask`, 2],
  [`${XPM}.Link[${XpmLink.encoder}].fullMask`, 0b1000_0001],
];

const applyWrite = (root: Node, [path, value]: Write): Promise<unknown> =>
  value === undefined ? root.node(path).exec() : root.node(path).set(value);

async function openRig(t: Test) {
  const root = await open({ sim: true });
  t.after(() => root.close());
  return root;
}

async function startRun(t: Test) {
  const root = await openRig(t);
  await root.RunControl.Start.exec();
  return root;
}

t.test('writes that the data depend on are refused, and the run is unaffected', async (t) => {
  const root = await startRun(t);
  for (const write of REFUSED_WRITES) await t.rejects(applyWrite(root, write), REFUSAL, write[0]);
  await root.tree.clock.sleep(50);
  await root.RunControl.Stop.exec();
  t.equal(await root.RunControl.Failure.get(), '');
  t.equal(await root.node('RunControl.Encoder.Damaged').get(), 0);
});

t.test('harmless writes, and those to other groups, links and lanes, are allowed', async (t) => {
  const root = await startRun(t);
  for (const write of ALLOWED_WRITES) await t.resolves(applyWrite(root, write), write[0]);
});

t.test('banked registers can be read', async (t) => {
  const root = await startRun(t);
  t.strictSame([await root.node(`${XPM}.Group[1].l0En`).get(), await root.node(`${XPM}.Group[7].l0En`).get()], [1, 0]);
});

t.test('a plain banked name belongs to the member that is selected', async (t) => {
  const app = (await startRun(t)).node(XPM);
  await app.node('partition').set(1);
  await t.rejects(app.node('l0RateSel').set(3), REFUSAL);
  await app.setAll({ partition: 7, l0RateSel: 3 });
  t.equal(await app.node('Group[7].l0RateSel').get(), 3);
  await t.rejects(app.setAll({ partition: 0, l0RateSel: 3 }), REFUSAL);
  t.equal(await app.node('partition').get(), 7);
});

t.test('a configuration file with a refused value writes nothing', async (t) => {
  const root = await startRun(t);
  const yaml = 'Encoder:\n  Core: { AxiVersion: { ScratchPad: 7 } }\n  App: { Fmc: { Polarity: true } }\n';
  await t.rejects(loadConfig(root, createTemporaryDirectory(t)('config.yml', yaml)), {
    message: /in use by.*\nNothing was written/,
  });
  t.equal(await root.Encoder.Core.AxiVersion.ScratchPad.get(), 0);
});

t.test('the claim holds between steps, and ends with the run', async (t) => {
  const root = await openRig(t);
  await root.RunControl.Step.exec(5);
  await t.rejects(root.Encoder.App.Fmc.PositionReset.exec(), REFUSAL);
  await root.RunControl.Stop.exec();
  await t.resolves(root.Encoder.App.Fmc.PositionReset.exec());
});

t.test('a failed run releases the claim', async (t) => {
  const root = await openRig(t);
  await readEvents(root, 'Encoder', { events: () => Promise.reject(new Error('The consumer failed.')) });
  await t.rejects(root.RunControl.Step.exec(50), { message: /consumer failed/ });
  t.equal(await root.RunControl.Owner.get(), '');
  await t.resolves(root.Encoder.App.Fmc.PositionReset.exec());
});

t.test("a consumer's callback does not inherit run control's permission", async (t) => {
  const root = await openRig(t);
  const attempts: Promise<unknown>[] = [];
  const resetPosition = () => root.Encoder.App.Fmc.PositionReset.exec().catch((error) => error.kind);
  await readEvents(root, 'Encoder', { events() {}, transition: () => void attempts.push(resetPosition()) });
  await root.RunControl.Start.exec();
  t.strictSame(new Set(await Promise.all(attempts)), new Set(['refused']));
});

t.test('bypassClaim lets a test provoke a fault', async (t) => {
  const root = await startRun(t);
  const { Blowoff } = root.Encoder.App.EventBuilder;
  await bypassClaim(root.tree, () => Blowoff.set(false));
  await t.rejects(Blowoff.set(false), REFUSAL);
});

t.test('a scan may move a claimed register, but not the calibration', async (t) => {
  const root = await openRig(t);
  const delay = root.Encoder.App.TimingRx.TriggerEventManager.TriggerEventBuffer[0].TriggerDelay;
  await root.RunControl.Scan.setAll({ Steps: 2, Events: 3, From: 100, To: 200, Node: delay.path });
  await root.RunControl.RunScan.exec();
  t.equal(await delay.get(), 200);
  await root.RunControl.Scan.Node.set('Encoder.App.Fmc.AngleOffset');
  await t.rejects(root.RunControl.RunScan.exec(), REFUSAL);
});

t.test('the owner is named with its run number and its client', async (t) => {
  const root = await openRig(t);
  await root.Recorder.setAll({ Folder: createTemporaryDirectory(t)('runs'), NextRun: 12 });
  await runForClient('alice', () => root.RunControl.Start.exec());
  t.match(await root.RunControl.Owner.get(), /^run 12 of pid \d+ of user \S+ \(.+\) for the client alice$/);
  await root.RunControl.Stop.exec();
});

t.test('in-process rigs take no host lock, and are independent', async (t) => {
  await startRun(t);
  t.notMatch(readFileSync('/proc/net/unix', 'latin1'), new RegExp(`scamp-\\w+-${process.pid}-`));
  await t.resolves((await openRig(t)).Encoder.App.Fmc.PositionReset.exec());
});
