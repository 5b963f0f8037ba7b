import t from 'tap';
import { createSummary, formatSummary } from '../../../tools/import/summary.ts';

const RESULT = {
  url: 'pcie:/dev/datadev_0',
  nodes: [
    { description: { kind: 'remote' }, node: {} },
    { description: { kind: 'remote' } },
    { description: { kind: 'remote', isCommand: true }, node: {} },
    { description: { kind: 'local', isCommand: true } },
  ],
  omissions: ['A', 'B', 'C', 'D', 'E'].map((path) => ({ path, reason: 'it reads a file' })),
  notes: [{ path: '', message: 'Check\x1b[2J' }],
  check: { valueCount: 5 },
};

t.test('the summary counts each category, and groups paths by reason', async (t) => {
  t.strictSame(formatSummary(createSummary('top.yml', RESULT)).split('\n').slice(0, 7), [
    'Wrote top.yml. Compared 5 register values with pyrogue.',
    '  RemoteVariables 1 of 2',
    '  Commands        1 of 2',
    "Open it with --link 'pcie:/dev/datadev_0'",
    '',
    'Omitted:',
    '  A, B, C and 2 more: it reads a file',
  ]);
});

t.test('the review lists side effects and each note, without control characters', async (t) => {
  const text = formatSummary(createSummary('top.yml', { ...RESULT, omissions: [] }));
  t.match(text, /Review:\n.*side effects[^]*The top device: Check/);
  t.notMatch(text, 'Omitted');
  t.notMatch(text, '\x1b');
});
