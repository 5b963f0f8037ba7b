import * as fc from 'fast-check';
import t from 'tap';
import * as zmtp from '../../../tree/protocol/zmtp.ts';

function createReader(bytes: Buffer, maxMessageBytes?: number) {
  const reader = new zmtp.ZmtpReader(maxMessageBytes);
  reader.push(Buffer.concat([zmtp.encodeGreeting(), bytes]));
  return reader;
}

function createGreetingReader(offset: number, byte: number) {
  const reader = new zmtp.ZmtpReader();
  reader.push(zmtp.encodeGreeting().fill(byte, offset, offset + 1));
  return reader;
}

t.test('messages are decoded for any chunk size', async (t) => {
  const part = fc.integer({ min: 0, max: 600 }).map((length) => Buffer.alloc(length, length));
  const messages = fc.array(fc.array(part, { minLength: 1, maxLength: 4 }), { maxLength: 3 });
  const property = fc.property(messages, fc.integer({ min: 1, max: 300 }), (expected, chunkBytes) => {
    const bytes = Buffer.concat([zmtp.encodeGreeting(), ...expected.map((parts) => zmtp.encodeMessage(parts))]);
    const reader = new zmtp.ZmtpReader();
    const actual = [];
    for (let offset = 0; offset < bytes.length; offset += chunkBytes) {
      reader.push(bytes.subarray(offset, offset + chunkBytes));
      for (let message; (message = reader.next());) actual.push(message);
    }
    t.strictSame(actual, expected);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

t.test('a part of more than 255 bytes has an 8-byte length', async (t) => {
  t.equal(zmtp.encodeMessage([Buffer.alloc(255)]).toString('hex', 0, 2), '00ff');
  t.equal(zmtp.encodeMessage([Buffer.alloc(256)]).toString('hex', 0, 9), '020000000000000100');
});

t.test('a command is split into its name and body', async (t) => {
  t.strictSame(createReader(zmtp.encodeCommand('PING', Buffer.of(1, 2))).next(), {
    name: 'PING',
    body: Buffer.of(1, 2),
  });
});

t.test('property names are decoded in lower case', async (t) => {
  t.strictSame(
    zmtp.decodeProperties(zmtp.encodeProperties({ 'Socket-Type': 'PUSH' })),
    new Map([['socket-type', 'PUSH']]),
  );
});

t.test('truncated properties are rejected', async (t) => {
  const body = zmtp.encodeProperties({ a: 'b' });
  for (let length = 1; length < body.length; length++)
    t.throws(() => zmtp.decodeProperties(body.subarray(0, length)), /truncated/);
});

t.test('an invalid greeting is rejected with its cause', async (t) => {
  t.throws(() => createGreetingReader(0, 0x47).next(), /no ZeroMQ signature/);
  t.throws(() => createGreetingReader(9, 0x7e).next(), /ZMTP version 3/);
  t.throws(() => createGreetingReader(10, 2).next(), /ZMTP version 3/);
  t.throws(() => createGreetingReader(12, 0x50).next(), /requires authentication/);
});

t.test('PING is supported from version 3.1', async (t) => {
  for (const minorVersion of [0, 1]) {
    const reader = createGreetingReader(11, minorVersion);
    reader.next();
    t.equal(reader.supportsPing, minorVersion === 1);
  }
});

t.test('unknown flags are rejected', async (t) => {
  t.throws(() => createReader(Buffer.of(8, 0)).next(), /unknown flags 0x8/);
});

t.test('the size limit applies to the sum of the parts', async (t) => {
  const parts = [Buffer.alloc(5), Buffer.alloc(5)];
  t.strictSame(createReader(zmtp.encodeMessage(parts), 10).next(), parts);
  t.throws(() => createReader(zmtp.encodeMessage(parts), 9).next(), /message of over/);
});

t.test('a message has at most 16 parts', async (t) => {
  const parts = Array.from({ length: 16 }, () => Buffer.of(1));
  t.strictSame(createReader(zmtp.encodeMessage(parts)).next(), parts);
  t.throws(() => createReader(zmtp.encodeMessage([...parts, Buffer.of(1)])).next(), /16 parts/);
});

t.test('an encoded message has no bytes after its last part', async (t) => {
  t.strictSame(
    [0, 255, 256].map((length) => zmtp.encodeMessage([Buffer.alloc(length)]).length),
    [2, 257, 265],
  );
});

t.test('the last property may be empty', async (t) => {
  t.strictSame(zmtp.decodeProperties(zmtp.encodeProperties({ identity: '' })), new Map([['identity', '']]));
});

t.test('a long command that arrives one byte at a time is returned at its last byte', async (t) => {
  const command = { name: 'PING', body: Buffer.alloc(256, 1) };
  const bytes = Buffer.concat([zmtp.encodeGreeting(), zmtp.encodeCommand(command.name, command.body)]);
  const reader = new zmtp.ZmtpReader();
  const results = Array.from(bytes, (byte) => {
    reader.push(Buffer.of(byte));
    return reader.next();
  });
  t.equal(results.findIndex(Boolean), bytes.length - 1);
  t.strictSame(results.at(-1), command);
});

t.test('a part that is split over several pushed chunks is joined', async (t) => {
  const reader = createReader(Buffer.alloc(0));
  reader.next();
  for (const byte of zmtp.encodeMessage([Buffer.of(1, 2)])) reader.push(Buffer.of(byte));
  t.strictSame(reader.next(), [Buffer.of(1, 2)]);
});
