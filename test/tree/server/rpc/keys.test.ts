import t from 'tap';
import { createToken, formatKey, generateKey, hashKey, readKey } from '../../../../tree/server/rpc/keys.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const key = await generateKey('alice');
const createFile = createTemporaryDirectory(t);
const writeKey = (changes) => createFile('alice.key', JSON.stringify({ ...key, ...changes }));

t.test('a key has the hash of its token', async (t) => {
  t.equal(key.tokenHash, hashKey(createToken(key)));
});

t.test('formatKey encodes Z85', async (t) => {
  t.equal(formatKey(Buffer.from('864fd26fb559f75b', 'hex')), 'HelloWorld');
});

t.test('only a secret key file requires the secret key', async (t) => {
  t.strictSame(readKey(writeKey({}), 'secret'), key);
  t.equal(readKey(writeKey({ secretKey: undefined }), 'public').publicKey, key.publicKey);
  t.throws(() => readKey(writeKey({ secretKey: undefined }), 'secret'), /is not a \.key file/);
});

t.test('a malformed key file is an input error', async (t) => {
  for (const changes of [{ name: 1 }, { publicKey: 'a'.repeat(39) }, { publicKey: '~'.repeat(40) }])
    t.throws(() => readKey(writeKey(changes), 'public'), /is not a \.pub file/, JSON.stringify(changes));
  t.throws(() => readKey(createFile('alice.pub', '{'), 'public'), { kind: 'input' });
});
