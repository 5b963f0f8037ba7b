import t from 'tap';
import { readTrace } from '../../../../tree/transport/replay/trace-file.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const MAX_LINE_BYTES = 1 << 20;
const FAILURE = { kind: 'bus', reason: 'DECERR' };

const formatLine = (fields = {}) => `${JSON.stringify({ op: 'read', addr: '0x4', data: ['0x7'], ...fields })}\r\n`;
const parseTrace = (t, text: string, board?: string) => readTrace(createTemporaryDirectory(t)('t.jsonl', text), board);

t.test('blank lines and markers are skipped but counted, and a verify is a read', async (t) => {
  t.strictSame(await parseTrace(t, `\r\n{"op":"sleep"}\n${formatLine({ op: 'verify', at: 5 })}`), [
    { op: 'read', address: 4, count: 1, words: [7], line: 3, isAuxiliary: false, at: undefined, failure: undefined },
  ]);
});

for (const [text, expectedMessage] of [
  ['{', /:1: In a trace, each line must be one JSON object/],
  ['null', /one JSON object/],
  [formatLine({ op: 'poke' }), /"op" must be/],
  [formatLine({ addr: ['0x4'] }), /"addr" must be/],
  [formatLine({ data: '0x7' }), /"data" must be/],
  [formatLine({ data: ['7'] }), /"data" must be/],
  [formatLine({ error: { ...FAILURE, kind: 'other' } }), /"error" must have/],
  [formatLine({ error: { kind: 'bus' } }), /"error" must have/],
  [formatLine({ data: [], words: 1 }), /must have "data"/],
  [formatLine({ data: [], words: 1.5, error: FAILURE }), /must have "data"/],
  [formatLine({ op: 'write', data: [], words: 1, error: FAILURE }), /must have "data"/],
] as const) {
  t.test(`${text.trim()} is rejected`, (t) => t.rejects(parseTrace(t, text), expectedMessage));
}

t.test('a line has at most 1 MiB', async (t) => {
  t.strictSame(await parseTrace(t, ' '.repeat(MAX_LINE_BYTES)), []);
  await t.rejects(parseTrace(t, ' '.repeat(MAX_LINE_BYTES + 1)), /Cannot replay .*lines of at most 1 MiB/);
});

t.test("a rig's trace requires the name of one of its boards", async (t) => {
  const text = formatLine({ board: 'Card' }) + formatLine({ board: 'Xpm' });
  t.strictSame(
    (await parseTrace(t, text, 'Xpm')).map(({ line }) => line),
    [2],
  );
  await t.rejects(parseTrace(t, text), /trace of Card and Xpm/);
  await t.rejects(parseTrace(t, text, 'Xpn'), /has no board "Xpn".*Xpm/);
});

t.test('a trace of one board has no board names', async (t) => {
  await t.rejects(parseTrace(t, formatLine(), 'Xpm'), /remove the board option/);
});

t.test('the error for an invalid line starts with its location', async (t) => {
  await t.rejects(parseTrace(t, '{\n'), { message: /^\S+t\.jsonl:1: / });
});

t.test('an unknown board of a trace with one named board gets a suggestion', async (t) => {
  await t.rejects(parseTrace(t, formatLine({ board: 'Card' }), 'Cart'), /Did you mean "Card"/);
});
