import t from 'tap';
import { encodePickle } from '../../../../../tree/protocol/pickle/index.ts';
import { PICKLE_FORMAT, bindArguments } from '../../../../../tree/server/rogue/server/request.ts';

const decodeArguments = (args) =>
  PICKLE_FORMAT.decodeRequest(Buffer.from(encodePickle(new Map(Object.entries({ path: 'root', args }))))).args;

t.test('a request has at most 4096 containers', async (t) => {
  t.equal(decodeArguments(Array.from({ length: 4000 }, () => [])).length, 4000);
  t.throws(() => decodeArguments(Array.from({ length: 4097 }, () => [])), /4,?096/);
});

t.test('a keyword-only parameter takes no positional argument', async (t) => {
  const bindSet = (args, kwargs) =>
    bindArguments({ attr: 'set', args, kwargs: new Map(Object.entries(kwargs)) }, ['value'], ['index']);
  t.strictSame(bindSet([1n], { index: 2n }), { value: 1n, index: 2n });
  t.throws(() => bindSet([1n, 2n], {}), /at most 1 positional arguments; received 2/);
  t.throws(() => bindSet([1n], { value: 2n }), /unknown or repeated argument "value"/);
});
