import t from 'tap';
import { PyTuple, decodePickle, encodePickle } from '../../../../../tree/protocol/pickle/index.ts';
import { decodePublication, decodeReply, encodeRequest } from '../../../../../tree/server/rogue/client/messages.ts';
import { createException, createVariableValue, toMap } from './mock-rogue.ts';

t.test('a request is a dict of path, attr, args and kwargs', async (t) => {
  t.strictSame(
    decodePickle(encodeRequest({ path: 'Top.A', attribute: 'set', args: [1n], kwargs: { index: 2n } })),
    toMap({ path: 'Top.A', attr: 'set', args: new PyTuple([1n]), kwargs: toMap({ index: 2n }) }),
  );
});

t.test("an exception's control characters are escaped", async (t) => {
  t.throws(() => decodeReply(encodePickle(createException('a\x1b[2J'))), { message: 'Rogue reported: a\\u001b[2J' });
});

t.test('an empty or invalid reply is an error', async (t) => {
  t.throws(() => decodeReply(new Uint8Array()), { kind: 'bus', message: /returned no error message/ });
  t.throws(() => decodeReply(Buffer.from('null\n')), { kind: 'bus', message: /reply is invalid/ });
});

t.test("a publication is indexed by path without the root's name", async (t) => {
  const payload = encodePickle(toMap({ 'Top.A.B': createVariableValue({ value: 1n }), 'Top.C': null }));
  t.strictSame(decodePublication(payload), toMap({ 'A.B': toMap({ value: 1n }) }));
  t.equal(decodePublication(Buffer.from('null\n')).size, 0);
});
