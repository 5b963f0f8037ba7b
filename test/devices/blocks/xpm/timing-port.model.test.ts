import t from 'tap';
import {
  WORD_MERGED,
  WORD_REJECT,
  encodeEventInfo,
  encodeMessageInfo,
} from '../../../../devices/timing/partition-word.ts';
import { Transition } from '../../../../devices/timing/transitions.ts';
import { ACCEPT_INFO, createAlignedPulse } from '../../../support/block-models.ts';

t.test('classifyWords separates accepts, messages and SlowUpdates, and ignores rejects', async (t) => {
  const pulse = createAlignedPulse({
    0: ACCEPT_INFO,
    1: ACCEPT_INFO | WORD_MERGED,
    2: encodeEventInfo(WORD_REJECT, 0),
    4: encodeMessageInfo(Transition.SlowUpdate, 0),
    5: encodeMessageInfo(Transition.Enable, 0),
  });
  t.strictSame([pulse.accepting, pulse.messaging, pulse.slowUpdating], [0b00_0011, 0b11_0000, 0b01_0010]);
});

t.test('putHeader limits the high word of the pulse id to 24 bits', async (t) => {
  const pulse = createAlignedPulse(
    { 1: ACCEPT_INFO },
    { pulseIdLow: 1, pulseIdHigh: 0xff00_0002, nanoseconds: 3, seconds: 4 },
  );
  pulse.counts[1] = 5;
  const words = new Uint32Array(6);
  pulse.putHeader(words, 0, 1, Transition.L1Accept, 0b10);
  t.strictSame([...words], [1, 0x0c00_0002, 3, 4, 0x8301_0002, 5]);
});
