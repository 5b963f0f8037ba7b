import t from 'tap';
import { InputError, SeveralErrors } from '../../../../tree/base/errors.ts';
import {
  describeTree,
  packError,
  packValue,
  parseEndpoint,
  unpackError,
  unpackValue,
} from '../../../../tree/server/rpc/messages.ts';

const copyAsJson = (value) => JSON.parse(JSON.stringify(value));

t.test('values survive a JSON round trip', async (t) => {
  for (const value of [1.5, '12n', true, -(2n ** 70n), NaN, -Infinity, [1n, NaN, 2]])
    t.strictSame(unpackValue(copyAsJson(packValue(value))), value);
});

t.test('nested errors keep their classes and messages', async (t) => {
  const error = new SeveralErrors([new InputError('First.'), new InputError('Second.')], 'Nothing was written.');
  const copy = unpackError(copyAsJson(packError(error)));
  t.equal(copy.message, error.message);
  t.type(copy.errors[1], InputError);
});

t.test('endpoints are normalized', async (t) => {
  t.equal(parseEndpoint('localhost:0').endpoint, 'tcp://127.0.0.1:*');
  t.strictSame(parseEndpoint('tcp://[::1]:9099/').address, { host: '::1', port: 9099 });
});

t.test('malformed endpoints are rejected', async (t) => {
  for (const url of ['localhost', 'localhost:65536', 'udp://localhost:1'])
    t.throws(() => parseEndpoint(url), InputError);
});

t.test('the maximum port is accepted', async (t) => {
  t.equal(parseEndpoint('daq-host:65535').endpoint, 'tcp://daq-host:65535');
});

t.test('a typed array is packed as an array', async (t) => {
  t.strictSame(packValue(BigInt64Array.of(-1n)), [{ $: '-1n' }]);
});

t.test('a description lists equal node information once', async (t) => {
  const createLeaf = (name, address) => ({ name, info: { kind: 'field', address, reset: 1n }, children: [] });
  const children = [createLeaf('A', 0), createLeaf('B', 4)];
  t.hasStrict(describeTree({ name: 'Root', info: { kind: 'device' }, children, tree: { clock: {} } }), {
    root: [
      'Root',
      0,
      null,
      [
        ['A', 1, 0],
        ['B', 1, 4],
      ],
    ],
    infos: [{ kind: 'device' }, { kind: 'field', reset: { $: '1n' } }],
  });
});
