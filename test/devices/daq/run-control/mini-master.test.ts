import t from 'tap';
import { ENCODER_PIPELINE } from '../../../../devices/boards/encoder-kcu105/encoder-kcu105.ts';
import { MiniMaster } from '../../../../devices/daq/run-control/mini-master.ts';
import { parseRate } from '../../../../devices/timing/rates.ts';
import { MessageMode, Transition } from '../../../../devices/timing/transitions.ts';
import { openEmulatedBoards } from '../../../support/emulated-rig.ts';

const createPlan = (rateName = '1kHz', l0Delay = 90, spacing = 910) => ({
  mask: 1,
  receivers: [{}],
  main: { rate: parseRate(rateName, 'fastest-first'), l0Delay, spacing },
});

async function createMaster(t) {
  const { rig, roots } = await openEmulatedBoards(t, ['encoder-kcu105']);
  return { rig, master: new MiniMaster(roots[0], ENCODER_PIPELINE) };
}

t.test('check accepts only one receiver in group 0', async (t) => {
  const { master } = await createMaster(t);
  t.doesNotThrow(() => master.checkPlan(createPlan()));
  t.throws(() => master.checkPlan({ ...createPlan(), receivers: [{}, {}] }), /one stand-alone board in group 0/);
  t.throws(() => master.checkPlan({ ...createPlan(), mask: 2 }), /one stand-alone board in group 0/);
});

t.test('check rejects a rate with no fixed spacing', async (t) => {
  const { master } = await createMaster(t);
  t.throws(() => master.checkPlan(createPlan('AC60Hz', 90, 0)), /only fixed trigger rates; received AC60Hz/);
});

t.test('isConfigured compares the rate and the L0Delay', async (t) => {
  const { master } = await createMaster(t);
  await master.configure(createPlan());
  const plans = [createPlan(), createPlan('10Hz'), createPlan('1kHz', 91)];
  t.strictSame(await Promise.all(plans.map((plan) => master.isConfigured(plan))), [true, false, false]);
});

for (const [mode, isPaused, expectedHeaders] of [
  ['drop', false, [Transition.SlowUpdate]],
  ['drop', true, []],
  ['wait', true, [Transition.SlowUpdate]],
]) {
  t.test(
    `a ${mode} message with pause ${isPaused} writes ${expectedHeaders.length} headers, without mode bits`,
    async (t) => {
      const { rig, master } = await createMaster(t);
      const headers: number[] = [];
      rig.encoder.board
        .getBlock('App.TimingRx.XpmMiniWrapper.XpmMini')
        .onWrite('PartitionMessage_Hdr', (word) => headers.push(word & 0x1ff));
      rig.encoder.buffer.appPause = isPaused;
      await master.sendMessage(createPlan(), MessageMode[mode] | Transition.SlowUpdate);
      t.strictSame(headers, expectedHeaders);
    },
  );
}
