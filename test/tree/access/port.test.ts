import t from 'tap';
import { Port } from '../../../tree/access/port.ts';
import { runAsAuxiliaryAccess, runWithoutTracing } from '../../../tree/access/trace.ts';
import { BusError, LinkLostError, NoReplyError } from '../../../tree/base/errors.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { injectFailure } from '../../support/memory-board.ts';
import { createMemoryLink } from '../../support/memory.ts';

const ORIGIN = { traceLabel: 'Gain' };
const MAX_WORDS = 2;
const RETRIES = 2;

function createFixture(readOnlyReason?: string) {
  const link = createMemoryLink({}, { maxWords: MAX_WORDS });
  const entries: object[] = [];
  const port = new Port(link.bus, new VirtualClock(), {
    readOnlyReason,
    retries: RETRIES,
    trace: (entry) => entries.push(entry),
  });
  const readWords = async (count = 1, isRepeatable = true) => port.read(0, count, ORIGIN, 'read', isRepeatable);
  return { link, port, entries, readWords };
}

t.test('a transfer is split at maxWords', async (t) => {
  const { link, port, readWords } = createFixture();
  await port.write(0, Uint32Array.of(1, 2, 3), ORIGIN, false);
  t.strictSame(await readWords(3), Uint32Array.of(1, 2, 3));
  t.strictSame(link.log, [
    ['write', 0, 1, 2],
    ['write', 8, 3],
    ['read', 0, 2],
    ['read', 8, 1],
  ]);
});

for (const [error, isRepeatable, expectedCount, wasUnreachable] of [
  [new NoReplyError(''), true, 1 + RETRIES, true],
  [new NoReplyError(''), false, 1, true],
  [new LinkLostError(''), true, 1, true],
  [new BusError(''), true, 1, false],
] as const) {
  t.test(`a ${error.name} gives ${expectedCount} attempts if isRepeatable is ${isRepeatable}`, async (t) => {
    const { link, port, readWords } = createFixture();
    injectFailure(link, error);
    await t.rejects(readWords(1, isRepeatable), { kind: error.kind });
    t.strictSame([link.log.length, port.wasUnreachable], [expectedCount, wasUnreachable]);
  });
}

t.test('the trace has the data of each access, or the error', async (t) => {
  const { link, port, entries, readWords } = createFixture();
  await port.write(0, Uint32Array.of(1), ORIGIN, true);
  await readWords();
  injectFailure(link, new BusError('DECERR'));
  await t.rejects(readWords(2));
  const location = { addr: '0x00000000', at: 'Gain' };
  t.strictSame(entries, [
    { op: 'post', ...location, data: ['0x00000001'] },
    { op: 'read', ...location, data: ['0x00000001'] },
    { op: 'read', ...location, words: 2, error: { kind: 'bus', reason: 'DECERR' } },
  ]);
});

t.test('only a read is marked as auxiliary, and an untraced access is omitted', async (t) => {
  const { port, entries, readWords } = createFixture();
  await runAsAuxiliaryAccess(readWords);
  await runAsAuxiliaryAccess(() => port.write(0, Uint32Array.of(1), ORIGIN, false));
  await runWithoutTracing(readWords);
  t.strictSame(
    entries.map(({ op, auxiliary }) => [op, auxiliary]),
    [
      ['read', true],
      ['write', undefined],
    ],
  );
});

t.test('readAuxiliary of the bus serves auxiliary reads only', async (t) => {
  const { link, readWords } = createFixture();
  link.bus.readAuxiliary = () => Uint32Array.of(7);
  t.strictSame([(await runAsAuxiliaryAccess(readWords))[0], (await readWords())[0]], [7, 0]);
});

t.test('a read-only or closed port neither accesses the bus nor traces', async (t) => {
  const { link, port, entries, readWords } = createFixture('Read-only.');
  t.throws(() => port.write(0, Uint32Array.of(1), ORIGIN, false), { kind: 'refused' });
  port.isClosed = true;
  await t.rejects(readWords(), { kind: 'link-lost' });
  t.strictSame([link.log, entries], [[], []]);
});
