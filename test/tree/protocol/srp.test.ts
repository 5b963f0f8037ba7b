import t from 'tap';
import { Footer, Opcode, encodeRequest, getReplyId, validateReply } from '../../../tree/protocol/srp.ts';

const createRequest = (fields = {}) =>
  encodeRequest({ opcode: Opcode.read, id: 7, address: 0, sizeBytes: 4, timeoutTicks: 1, ...fields });
const createReply = (request, ...words: number[]) =>
  Uint8Array.of(...request, ...new Uint8Array(Uint32Array.from(words).buffer));

t.test('an address must be a 32-bit multiple of 4', async (t) => {
  t.equal(createRequest({ address: 0xffff_fffc }).length, 20);
  for (const address of [-4, 2, 2 ** 32]) t.throws(() => createRequest({ address }), /SRP address must be/);
});

t.test('a size must be 1 to 1024 words', async (t) => {
  t.equal(createRequest({ sizeBytes: 4096 }).length, 20);
  for (const sizeBytes of [0, 6, 4100]) t.throws(() => createRequest({ sizeBytes }), /SRP request size must be/);
});

t.test('a reply has an id only if it has a header and a footer', async (t) => {
  const reply = createReply(createRequest(), 0);
  t.strictSame([getReplyId(reply), getReplyId(reply.subarray(0, -1))], [7, undefined]);
});

const request = createRequest();
for (const [name, reply, expected] of [
  ['capability bits', createReply(request, 9, 0).with(1, 0x3c), 'ok'],
  ['another opcode', createReply(request, 9, 0).with(1, 1), 'header-mismatch'],
  ['another size field', createReply(request, 9, 0).with(16, 7), 'header-mismatch'],
  ['a latched timeout', createReply(request, Footer.locked | Footer.timeout), 'bus-lockup'],
  ['a timeout', createReply(request, Footer.timeout), 'bus-timeout'],
  ['DECERR', createReply(request, Footer.decodeError), 'status'],
  ['an extra word', createReply(request, 9, 9, 0), 'size-mismatch'],
] as const) {
  t.test(`a reply with ${name} has the status ${expected}`, async (t) =>
    t.equal(validateReply(request, reply), expected),
  );
}

t.test('the reply to a null request has no data', async (t) => {
  const nullRequest = createRequest({ opcode: Opcode.null });
  t.equal(validateReply(nullRequest, createReply(nullRequest, 0)), 'ok');
});
