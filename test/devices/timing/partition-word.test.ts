import t from 'tap';
import {
  ACCEPT_FLAGS,
  WORD_MERGED,
  WORD_REJECT,
  composePartitionWord,
  encodeEventInfo,
  encodeMessageInfo,
  getMessageHeader,
  isAccept,
} from '../../../devices/timing/partition-word.ts';

const ACCEPT = encodeEventInfo(ACCEPT_FLAGS, 37);
const REJECT = encodeEventInfo(WORD_REJECT, 37);
const MESSAGE = encodeMessageInfo(0x0a, 37);

t.test('the tag is the count modulo 32', async (t) => {
  t.strictSame([ACCEPT, REJECT, MESSAGE], [0x970b, 0x948a, 0x0a0a]);
});

t.test('isAccept requires both the event bit and the accept bit', async (t) => {
  t.strictSame([ACCEPT, REJECT, MESSAGE | 1].map(isAccept), [true, false, false]);
});

t.test('only a message word has a header', async (t) => {
  t.strictSame([ACCEPT, MESSAGE, encodeMessageInfo(0, 0)].map(getMessageHeader), [-1, 0x0a, 0]);
});

t.test('the merge flag is bit 40, above the count', async (t) => {
  t.equal(composePartitionWord(ACCEPT | WORD_MERGED, 0xab_cdef), 0x01ab_cdef_970b);
});
