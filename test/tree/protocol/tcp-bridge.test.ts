import t from 'tap';
import { FRAME_TRANSPORT_ERROR } from '../../../tree/protocol/frame-flags.ts';
import * as bridge from '../../../tree/protocol/tcp-bridge.ts';

const READ = { id: 1, address: 2 ** 32 + 4, sizeBytes: 4, access: bridge.Access.read, data: undefined };
const WORD = Buffer.from([1, 2, 3, 4]);
const request = bridge.encodeMemoryRequest(READ);
const decodeReply = (result: string, data = WORD) => bridge.decodeMemoryReply([...request, data, Buffer.from(result)]);

t.test('frame flags round-trip', async (t) => {
  for (const flags of [0x102, 2 | FRAME_TRANSPORT_ERROR])
    t.equal(bridge.decodeFrameFlags(bridge.encodeFrame(WORD, flags)), flags);
});

t.test('a stream message with a wrong part count or part size is rejected', async (t) => {
  const message = bridge.encodeFrame(WORD, 2);
  for (const malformed of [[...message, WORD], ...[0, 1, 2].map((index) => message.with(index, WORD))])
    t.equal(bridge.decodeFrameFlags(malformed), undefined);
});

t.test('a request with a 64-bit address round-trips', async (t) =>
  t.strictSame(bridge.decodeMemoryRequest(request), READ),
);

t.test('a request with a wrong part size is rejected', async (t) => {
  for (const index of request.keys())
    t.equal(bridge.decodeMemoryRequest(request.with(index, Buffer.alloc(9))), undefined);
});

t.test('the data of a write must have sizeBytes', async (t) => {
  const decodeWrite = (access, data) =>
    bridge.decodeMemoryRequest(bridge.encodeMemoryRequest({ ...READ, access, data }));
  t.strictSame(decodeWrite(bridge.Access.write, WORD)?.data, WORD);
  t.equal(decodeWrite(bridge.Access.write, WORD.subarray(1)), undefined);
  t.equal(decodeWrite(bridge.Access.postedWrite, undefined), undefined);
});

t.test('a result is text or an AXI response word, of at most 999 bytes', async (t) => {
  const results = ['OK', '', '\0\0\0\0', '\x02\0\0\0', 'x'.repeat(999)];
  t.strictSame(
    results.map((result) => decodeReply(result).failure),
    [undefined, undefined, undefined, 'SLVERR', results[4]],
  );
  t.equal(decodeReply('x'.repeat(1000)), undefined);
});

t.test('a reply must repeat the header of its request', async (t) => {
  t.equal(bridge.isReplyTo(decodeReply('OK'), READ), true);
  for (const field of ['address', 'sizeBytes', 'access'])
    t.equal(bridge.isReplyTo({ ...decodeReply('OK'), [field]: 8 }, READ), false);
});

t.test('only the reply to a successful read must have data', async (t) => {
  const reply = decodeReply('OK', Buffer.alloc(0));
  const { write } = bridge.Access;
  t.equal(bridge.isReplyTo(reply, READ), false);
  t.equal(bridge.isReplyTo({ ...reply, failure: 'DECERR' }, READ), true);
  t.equal(bridge.isReplyTo({ ...reply, access: write }, { ...READ, access: write }), true);
});
