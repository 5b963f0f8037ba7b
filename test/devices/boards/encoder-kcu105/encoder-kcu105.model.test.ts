// The snapshots are the words that high-rate-encoder-dev f8da4f5 returned under GHDL, in its simulation mode.
import { join } from 'node:path';
import t, { type Test } from 'tap';
import { encoderKcu105 } from '../../../../devices/boards/encoder-kcu105/encoder-kcu105.ts';
import { emulateBoards } from '../../../../devices/rig/emulate.ts';
import type { open } from '../../../../tools/api/open.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { getValues, openEmulatedBoards } from '../../../support/emulated-rig.ts';
import { projectDirectory } from '../../../support/paths.ts';
import { openTree } from '../../../support/trees.ts';

/** The paths that are not compared, by reason. */
type Exclusions = Record<string, RegExp>;

const TIMING_EXCLUSIONS: Exclusions = {
  'a frequency meter needs a simulated second': /(Clk|Clock)Freq(Raw|uency|\[\d\])?$/,
  'the simulation has no timing transceiver': /GthRxAlignCheck/,
  'the snapshots do not include its word': /\.FrameVersion$/,
  'it advances with time': /\.([RT]xClkCount|PulseIdRd|TStampRd|ClkCnt)$/,
  'the emulator does not count the feedback frames that XpmMini receives': /XpmMini\.RxRcvCnts$/,
  'its one count comes from an uninitialized VHDL variable': /TPGMiniCore\.PllCnt$/,
};

const RESET_EXCLUSIONS: Exclusions = {
  ...TIMING_EXCLUSIONS,
  'it identifies the build or the FPGA': /AxiVersion\.(GitHash|DeviceDna|Build)/,
  'the simulation has no SYSMON': /AxiSysMonUltraScale/,
  'the simulation has no PGP transceiver': /\.GearboxAligned$/,
  'the simulation forces the timing link up, with no frames on it': /TimingFrameRx\.(RxLinkUp|RxDown)$/,
};

const STAND_ALONE_EXCLUSIONS: Exclusions = {
  ...TIMING_EXCLUSIONS,
  'it counts buckets': /\.(sofCount|eofCount|FidCount|BaseRateCount)$/,
  'it changes with each bucket': /\.LastPartitionAddr$/,
  'the emulator keeps the last trigger or message, and the VHDL shows idle words too': /\.LastPartitionWord0$/,
};

/** An encoder after power-on, with a stationary axis and no timing input. */
async function openEmulator(t: Test) {
  const clock = new VirtualClock();
  const { rig, boards, links } = await emulateBoards([encoderKcu105], { clock, seed: 1, faults: [] });
  rig.head.stop();
  rig.fibers.encoderTiming.on = false;
  boards[0].restart();
  return openTree(t, { board: encoderKcu105, link: links[0], clock });
}

async function compareWithSnapshot(
  t: Test,
  emulator: Awaited<ReturnType<typeof open>>,
  file: string,
  pattern: string,
  exclusions: Exclusions,
): Promise<void> {
  const link = `image:${join(projectDirectory, 'test/data/encoder-vhdl', file)}`;
  const snapshot = await openTree(t, { board: encoderKcu105, link });
  const [expected, actual] = await Promise.all([snapshot, emulator].map((root) => root.readAll([pattern])));
  const differences = expected
    .map(({ node, display }, index) => ({ path: node.path, vhdl: display, emulator: actual[index].display }))
    .filter((values) => values.vhdl !== values.emulator);
  t.strictSame(
    differences.filter(({ path }) => !Object.values(exclusions).some((excluded) => excluded.test(path))),
    [],
    `${expected.length} paths agree, or are excluded`,
  );
  for (const [reason, excluded] of Object.entries(exclusions)) {
    t.ok(
      differences.some(({ path }) => excluded.test(path)),
      `an exclusion is needed where ${reason}`,
    );
  }
}

t.test('after reset, the emulator reads as the VHDL does', async (t) => {
  await compareWithSnapshot(t, await openEmulator(t), 'after-reset.json', '**', RESET_EXCLUSIONS);
});

t.test('after BringUpStandAlone, the timing registers read as in the VHDL', async (t) => {
  const emulator = await openEmulator(t);
  await emulator.BringUpStandAlone.exec();
  await compareWithSnapshot(t, emulator, 'stand-alone.json', 'App.TimingRx', STAND_ALONE_EXCLUSIONS);
});

for (const [settings, faults, expected] of [
  [{}, [], [1, 186, 0xff01_0000]],
  [{}, ['encoder-timing-down'], [0, 0, 0xffff_ffff]],
  [{ Loopback: 'Near-end PMA' }, [], [0, 0, 0xffff_ffff]],
  [{ UseMiniTpg: true }, ['encoder-timing-down'], [1, 186, 0xffff_fff0]],
]) {
  t.test(
    `timing link, recovered clock and RxId with ${JSON.stringify(settings)} and faults [${faults.join()}]`,
    async (t) => {
      const { roots } = await openEmulatedBoards(t, ['encoder-kcu105'], { faults });
      const { TimingRx: timing } = roots[0].App;
      await timing.TimingPhyMonitor.setAll(settings);
      const paths = [
        'TimingFrameRx.RxLinkUp',
        'TimingPhyMonitor.RxClkFreq',
        'TriggerEventManager.XpmMessageAligner.RxId',
      ];
      const [isUp, clockHz, id] = await getValues(timing, paths);
      t.strictSame([isUp, Math.round(clockHz / 1e6), id], expected);
    },
  );
}

t.test('a stand-alone encoder is connected to XpmMini instead of the XPM', async (t) => {
  const { rig, roots } = await openEmulatedBoards(t, ['encoder-kcu105', 'xpm']);
  for (const isStandAlone of [true, false]) {
    await roots[0].App.TimingRx.TimingPhyMonitor.UseMiniTpg.set(isStandAlone);
    t.strictSame(
      rig.path.sources.map(({ links }) => links[0].port !== undefined),
      [!isStandAlone, isStandAlone],
    );
  }
});

t.test('the link status follows the PGP fiber', async (t) => {
  const { rig, links } = await openEmulatedBoards(t, ['encoder-kcu105']);
  for (const isConnected of [false, true]) {
    rig.fibers.pgp.on = isConnected;
    t.equal(links[0].status.error === undefined, isConnected);
  }
});
