import t from 'tap';
import { modelStreamChannel } from '../../../../devices/blocks/stream-monitor/stream-monitor.model.ts';
import { defineStreamChannels, defineStreamMonitor } from '../../../../devices/blocks/stream-monitor/stream-monitor.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { createRegisters } from '../../../support/block-models.ts';

function createChannel() {
  const { block, readField, writeFields } = createRegisters(
    defineStreamMonitor('Test', { Ch: defineStreamChannels(1) }),
  );
  const clock = new VirtualClock('manual');
  const traffic = { frames: 0, bytes: 0, lastFrameBytes: 0 };
  modelStreamChannel(block.getBlock('Ch[0]'), clock, traffic, () => {});
  Object.assign(traffic, { frames: 10, bytes: 720, lastFrameBytes: 72 });
  return { clock, writeFields, readFields: (...names: string[]) => names.map((name) => readField(`Ch[0].${name}`)) };
}

t.test('rates are updated once a full second has elapsed', async (t) => {
  const { clock, readFields } = createChannel();
  await clock.advance(999);
  t.strictSame(readFields('FrameCnt', 'FrameRate'), [10, 0]);
  await clock.advance(1);
  t.strictSame(readFields('FrameRate', 'RawBandwidth', 'FrameSize'), [10, 720, 72]);
});

t.test('the maximum rate is kept until CntRst', async (t) => {
  const { clock, readFields, writeFields } = createChannel();
  await clock.advance(2000);
  t.strictSame(readFields('FrameRate'), [5]);
  await clock.advance(1000);
  t.strictSame(readFields('FrameRate', 'FrameRateMax'), [0, 5]);
  writeFields({ CntRst: 1 });
  t.strictSame(readFields('FrameCnt', 'FrameRateMax'), [0, 0]);
});
