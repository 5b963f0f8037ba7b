import t from 'tap';
import {
  Flag,
  LOCAL_PARAMETERS,
  decodeSegment,
  encodeSegment,
  negotiateParameters,
} from '../../../tree/protocol/rssi.ts';

const MIN_PARAMETERS = { window: 1, segmentBytes: 32, retransmitMs: 1, nullMs: 1 };

t.test('a SYN round-trips with its parameters, and is rejected if truncated', async (t) => {
  const syn = {
    flags: Flag.syn,
    sequence: 1,
    ack: 2,
    parameters: { ...LOCAL_PARAMETERS, connectionId: 0xffff_fffe },
    payload: undefined,
  };
  t.strictSame(decodeSegment(encodeSegment(syn)), syn);
  t.equal(decodeSegment(encodeSegment(syn).subarray(0, -1)), undefined);
});

t.test('negotiation uses the remote timers, and the smaller window and segment size', async (t) => {
  const remote = { ...LOCAL_PARAMETERS, window: 255, segmentBytes: 9000, nullMs: 100 };
  t.strictSame(negotiateParameters(remote), { ...LOCAL_PARAMETERS, nullMs: 100 });
});

for (const [name, min] of Object.entries(MIN_PARAMETERS)) {
  t.test(`${name} must be at least ${min}`, async (t) => {
    t.equal(negotiateParameters({ ...LOCAL_PARAMETERS, [name]: min })?.[name], min);
    t.equal(negotiateParameters({ ...LOCAL_PARAMETERS, [name]: min - 1 }), undefined);
  });
}
