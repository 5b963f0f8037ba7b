import t from 'tap';
import {
  combineStatuses,
  formatFinding,
  formatHealthySummary,
  listParts,
} from '../../../../devices/daq/diagnostics/status.ts';

const createFinding = (name, stage, severity = 'error', properties = {}) => ({
  path: 'A',
  name,
  stage,
  severity,
  ...properties,
});
const combineFindings = (findings, boardFindings = []) =>
  combineStatuses([{ boards: [{ findings: boardFindings }], findings }]);
const listStates = ({ stages }) => stages.map(({ name, state }) => `${name} ${state}`);
const UNREAD = createFinding('Unread', 'DMA', 'error', { unread: true });

t.test('problems are ranked by severity, category and stage, and not by name', async (t) => {
  const ranked = [
    createFinding('a', 'DMA', 'error', { category: 'back-pressure' }),
    createFinding('b', 'XPM', 'error', { category: 'back-pressure' }),
    createFinding('c', 'Boards'),
    createFinding('d', 'XPM', 'error', { category: 'start-up' }),
    createFinding('e', 'Timing'),
    createFinding('DmaPause', 'DMA'),
    createFinding('g', 'Timing', 'warning'),
  ];
  const { problems, cause } = combineFindings([createFinding('passed', 'Run', 'ok'), ...ranked.toReversed()]);
  t.strictSame([problems, cause], [ranked, ranked[0]]);
});

t.test('a missing or unknown stage is Other', async (t) => {
  t.strictSame(
    combineFindings([createFinding('a'), createFinding('b', 'Cooling')]).problems.map(({ stage }) => stage),
    ['Other', 'Other'],
  );
});

t.test('an unread check makes its stage unknown, and is a problem of Boards', async (t) => {
  const status = combineFindings(
    [createFinding('a', 'Timing', 'ok'), UNREAD],
    [createFinding('Image', undefined, 'warning')],
  );
  t.strictSame(listStates(status), ['Boards error', 'Timing ok', 'DMA unknown']);
});

t.test("an unread check is not repeated after its board's error", async (t) => {
  t.strictSame(
    combineFindings([UNREAD], [createFinding('Link')]).problems.map(({ name }) => name),
    ['Link'],
  );
});

t.test('the summary distinguishes a past fault', async (t) => {
  t.strictSame(
    [[], ['Failed']].map((history) => formatHealthySummary({ history, stages: [] })),
    ['Nothing is wrong.', 'Nothing is wrong now.'],
  );
});

t.test('a message is prefixed with a path once', async (t) => {
  const findings = [{ path: 'A' }, { path: '' }, { path: 'A', failure: { path: 'A.B' } }];
  t.strictSame(
    findings.map((finding) => formatFinding({ ...finding, message: 'Down' })),
    ['A: Down', 'Down', 'Down'],
  );
});

t.test('the parts are the boards, at any depth, and the software devices', async (t) => {
  const createNode = (name, info, children = []) => ({ name, info: { kind: 'device', ...info }, children, parent: {} });
  const board = createNode('Board', { rootName: 'Root' });
  const children = [createNode('Server', {}, [board]), createNode('Daq'), createNode('Reset', { kind: 'command' })];
  t.strictSame(
    listParts({ info: {}, children }).map(({ name }) => name),
    ['Board', 'Daq'],
  );
  t.equal(listParts({ ...board, parent: undefined }).length, 1);
});
