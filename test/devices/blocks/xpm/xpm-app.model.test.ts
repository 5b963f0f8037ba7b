import t from 'tap';
import { TimingSource } from '../../../../devices/blocks/xpm/timing-source.model.ts';
import { XpmAppModel } from '../../../../devices/blocks/xpm/xpm-app.model.ts';
import { defineXpmApp } from '../../../../devices/blocks/xpm/xpm-app.ts';
import { XPM_FIRMWARE, getXpmVariant } from '../../../../devices/blocks/xpm/xpm-variant.ts';
import { MERGE_SIGNATURE } from '../../../../devices/timing/slow-update-and-l1.ts';
import { RELEASE_LINKS_HEADER, Transition } from '../../../../devices/timing/transitions.ts';
import { createRegisters, selectEveryNthPulse } from '../../../support/block-models.ts';

const RESETS_RELEASED = { txReset: 0, rxReset: 0, txPllReset: 0, rxPllReset: 0 };
const REMOTE_ID = 0xf100_0001;

function createApp(version = XPM_FIRMWARE) {
  const variant = getXpmVariant(version);
  const fixture = createRegisters(defineXpmApp(2, variant));
  const pattern = { pulseIdBase: 0, secondsBase: 0, selectPulses: () => selectEveryNthPulse(1000) };
  const source = new TimingSource(pattern, 2, 1_000_000);
  const app = new XpmAppModel(fixture.block, source, variant);
  const runBuckets = (buckets: number) => source.runToBucket(source.bucket + buckets);
  return { ...fixture, app, source, groups: source.core.groups, runBuckets };
}

t.test('the group strobes apply to the groups in their mask', async (t) => {
  const { groups, writeFields, runBuckets } = createApp();
  writeFields({ groupL0Enable: 0b111, groupL0Disable: 0b010 });
  runBuckets(200);
  t.strictSame(
    groups.slice(0, 4).map(({ enabled }) => enabled),
    [true, false, true, false],
  );
});

t.test('l0En enables and disables the selected group', async (t) => {
  const { groups, writeFields, runBuckets } = createApp();
  for (const l0En of [1, 0]) {
    writeFields({ partition: 2, l0En });
    runBuckets(200);
    t.equal(groups[2].enabled, l0En === 1);
  }
});

t.test('a restart disables every group', async (t) => {
  const { registers, groups, writeFields, runBuckets } = createApp();
  writeFields({ groupL0Enable: 1 });
  runBuckets(200);
  registers.powerUp();
  runBuckets(200);
  t.equal(groups[0].enabled, false);
});

t.test('banked settings are loaded into the selected group only', async (t) => {
  const { groups, writeFields } = createApp();
  writeFields({ partition: 1, l0Common: 1, 'inh_2.intv': 9, 'inh_2.maxAcc': 3, 'inh_2.inhEn': 1 });
  t.strictSame([groups[0].isCommon, groups[1].isCommon], [false, true]);
  t.strictSame([groups[0].inhibits, groups[1].inhibits], [[], [{ index: 2, interval: 9, maxAccepts: 3 }]]);
});

t.test('SlowUpdateAndL1.Groups enables merging, except on stock firmware', async (t) => {
  const { app, groups, readField, writeFields } = createApp();
  const getState = () => [
    groups[1].merges,
    readField('SlowUpdateAndL1.Groups'),
    readField('SlowUpdateAndL1.Signature'),
  ];
  writeFields({ 'SlowUpdateAndL1.Groups': 0b10 });
  t.equal(groups[0].merges, false);
  t.strictSame(getState(), [true, 0b10, MERGE_SIGNATURE]);
  app.isStockFirmware = true;
  t.strictSame(getState(), [false, 0, 0]);
});

t.test('fullMask applies only while fullEn is set', async (t) => {
  const { source, writeFields } = createApp();
  writeFields({ fullMask: 5 });
  t.equal(source.links[0].pauseEnableMask, 0);
  writeFields({ fullEn: 1 });
  t.equal(source.links[0].pauseEnableMask, 5);
});

t.test('firmware 3.16.1 ignores a fullEn of 0', async (t) => {
  const { source, writeFields } = createApp(0x0310_0100);
  writeFields({ fullMask: 5, fullEn: 0 });
  t.equal(source.links[0].pauseEnableMask, 5);
});

for (const [reset, expected] of Object.entries({
  txReset: [0, 1],
  txPllReset: [0, 1],
  rxReset: [1, 0],
  rxPllReset: [1, 0],
})) {
  t.test(`${reset} stops one direction of the link`, async (t) => {
    const { app, readField, writeFields } = createApp();
    app.running.on = true;
    app.endpoints[0].connectPort({}, REMOTE_ID);
    writeFields({ ...RESETS_RELEASED, [reset]: 1 });
    t.strictSame(
      ['txReady', 'rxReady'].map((name) => readField(`Link[0].${name}`)),
      expected,
    );
    t.equal(readField('Link[0].remoteId'), expected[1] ? REMOTE_ID : 0);
  });
}

t.test('a link is down while the timing logic is stopped and no port is connected', async (t) => {
  const { readField, writeFields } = createApp();
  writeFields(RESETS_RELEASED);
  t.strictSame(
    ['txReady', 'rxReady', 'rxWordCnt'].map((name) => readField(`Link[0].${name}`)),
    [0, 0, 0],
  );
});

for (const [header, expectedMask] of [
  [RELEASE_LINKS_HEADER, 0b10],
  [Transition.Enable, 0b11],
]) {
  t.test(`message ${header} in group 0 leaves fullMask at ${expectedMask}`, async (t) => {
    const { readField, writeFields, runBuckets } = createApp();
    writeFields({ fullMask: 0b11, msgHdr: header, groupMsgInsert: 1 });
    runBuckets(200);
    t.equal(readField('fullMask'), expectedMask);
  });
}

for (const [version, expectedStepEnd] of [
  [XPM_FIRMWARE, 3],
  [0x030d_0300, 3 << 8],
]) {
  t.test(`the end of a step disables the groups of stepGroup on firmware 0x${version.toString(16)}`, async (t) => {
    const { app, block, groups, writeFields, runBuckets } = createApp(version);
    const notices: object[] = [];
    app.onStepEnd = (notice) => notices.push(notice);
    block.put('stepEnd0', 3);
    writeFields({ stepGroup0: 0b011, groupL0Enable: 0b111 });
    runBuckets(5000);
    t.strictSame(
      groups.slice(0, 3).map(({ enabled }) => enabled),
      [false, false, true],
    );
    t.strictSame(notices, [{ kind: 'step', group: 0, stepEnd: expectedStepEnd }]);
  });
}
