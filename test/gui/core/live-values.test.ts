import { mock } from 'node:test';
import t from 'tap';
import { LiveValues, isPollable } from '../../../gui/core/live-values.ts';

mock.timers.enable({ apis: ['setTimeout'] });
t.after(() => mock.timers.reset());
const DEBOUNCE_MS = 30;
const READ_ERROR = new Error('No reply');
const createNode = (info = {}) => ({
  info: { kind: 'field', access: 'ro', type: 'uint', bits: 32, format: 'd', ...info },
});
const COUNTER = createNode({ counter: 'wraps' });
const LEVEL = createNode();

function createLiveValues(isSimulated = false) {
  const host = { timeMs: 0, nowMs: () => host.timeMs };
  const watches = [];
  const watch = (nodes, listener, periodMs) => {
    const entry = { nodes, periodMs, isActive: true };
    watches.push(entry);
    return () => (entry.isActive = false);
  };
  const live = new LiveValues({ tree: { clock: { host, isSimulated }, watch } }, () => {});
  const receiveValue = (node, value, timeMs = 0, error?: Error) => {
    if (!isSimulated) host.timeMs = timeMs;
    live.receiveReadings([{ node, value, timeMs, error }]);
  };
  return { live, host, watches, receiveValue };
}

t.test('only a node with a side-effect-free read is pollable', async (t) => {
  const infos = [{}, { access: 'wo' }, { readChanges: true }, { viaProxy: true }, { unavailable: 'No' }];
  t.strictSame(
    infos.map((info) => isPollable(createNode(info))),
    [true, false, false, false, false],
  );
});

t.test('the poll is debounced, and restarts only if the visible nodes change', async (t) => {
  const { live, watches } = createLiveValues();
  live.setVisibleNodes([LEVEL]);
  for (const _ of [1, 2]) {
    live.setVisibleNodes([COUNTER, createNode({ access: 'wo' })], 1000);
    mock.timers.tick(DEBOUNCE_MS);
  }
  t.strictSame(watches, [{ nodes: [COUNTER], periodMs: 1000, isActive: true }]);
  live.isPaused = true;
  live.setVisibleNodes([COUNTER]);
  mock.timers.tick(DEBOUNCE_MS);
  t.strictSame(
    watches.map(({ isActive }) => isActive),
    [false],
  );
});

for (const [intervalMs, expected] of [
  [99, undefined],
  [100, 4000],
  [4000, 100],
  [4001, undefined],
]) {
  t.test(`the rate of 400 counts in ${intervalMs} ms is ${expected}`, async (t) => {
    const { live, receiveValue } = createLiveValues();
    receiveValue(COUNTER, 0);
    receiveValue(COUNTER, 400, intervalMs);
    t.equal(live.getRate(COUNTER), expected);
    t.equal(live.getHistory(COUNTER).length, expected ? 1 : 0);
  });
}

t.test('a failed read makes the value stale, and the next read is accepted immediately', async (t) => {
  const { live, host, receiveValue } = createLiveValues();
  receiveValue(COUNTER, 0);
  receiveValue(COUNTER, 5, 1000);
  t.strictSame(live.formatAnnotation(COUNTER), ['5 Hz', 'accent']);
  receiveValue(COUNTER, 5, 1000, READ_ERROR);
  host.timeMs = 4000;
  t.strictSame([live.getValue(COUNTER), live.getRate(COUNTER)], [undefined, undefined]);
  t.strictSame(
    [live.formatSpan(COUNTER), live.formatAnnotation(COUNTER)],
    [
      ['5', 'dim'],
      ['STALE 3 s ago', 'error'],
    ],
  );
  receiveValue(COUNTER, 6, 1001);
  t.equal(live.getValue(COUNTER), 6);
});

t.test('a value that was stale at its first reading has the age of that reading', async (t) => {
  const { live, receiveValue } = createLiveValues();
  receiveValue(LEVEL, 5, 0, READ_ERROR);
  t.equal(live.formatAge(LEVEL), 'now');
});

t.test('on a simulator, ages use the host clock', async (t) => {
  const { live, host, receiveValue } = createLiveValues(true);
  host.timeMs = 9000;
  receiveValue(LEVEL, 1, 0.001);
  receiveValue(LEVEL, 1, 0.001, READ_ERROR);
  t.equal(live.formatAge(LEVEL), 'now');
});

for (const [ageMs, age, note] of [
  [1499, 'now', ''],
  [1500, '2 s ago'],
  [119_000, '119 s ago'],
  [120_000, '2 min ago'],
]) {
  t.test(`an age of ${ageMs} ms is "${age}"`, async (t) => {
    const { live, host, receiveValue } = createLiveValues();
    t.equal(live.formatAge(LEVEL), 'never read');
    receiveValue(LEVEL, 1);
    host.timeMs = ageMs;
    t.strictSame([live.formatAge(LEVEL), live.formatAnnotation(LEVEL)[0]], [age, note ?? age]);
  });
}

t.test('a node with no value has a placeholder', async (t) => {
  const { live, receiveValue } = createLiveValues();
  receiveValue(LEVEL, undefined, NaN, READ_ERROR);
  const nodes = [...[{ unavailable: 'No' }, { access: 'wo' }, {}, { readChanges: true }].map(createNode), LEVEL];
  t.strictSame(
    nodes.map((node) => live.formatSpan(node)[0]),
    ['unavailable', 'write-only', '...', 'press r to read', 'no value'],
  );
});

for (const [alarm, value, expected] of [
  ['error', 1, 'error'],
  ['warning', 1, 'warning'],
  ['error', 0, 'plain'],
]) {
  t.test(`an ${alarm} alarm with value ${value} has the style ${expected}`, async (t) => {
    const { live, receiveValue } = createLiveValues();
    const node = createNode({ alarm });
    receiveValue(node, value);
    t.equal(live.formatSpan(node)[1], expected);
  });
}

t.test('a changed value is highlighted for 1.5 s', async (t) => {
  const { live, receiveValue } = createLiveValues();
  receiveValue(LEVEL, undefined, 0, READ_ERROR);
  const styles = [
    [1, 0],
    [2, 10],
    [2, 1509],
    [2, 1510],
  ].map(([value, timeMs]) => {
    receiveValue(LEVEL, value, timeMs);
    return live.formatSpan(LEVEL)[1];
  });
  t.strictSame(styles, ['plain', 'changed', 'changed', 'plain']);
});

t.test('a saturated counter is marked', async (t) => {
  const { live, receiveValue } = createLiveValues();
  const node = createNode({ counter: 'saturates', bits: 8 });
  receiveValue(node, 255);
  t.strictSame(live.formatAnnotation(node), ['saturated', 'warning']);
});

t.test('the integer base cycles, and does not affect floats', async (t) => {
  const { live, receiveValue } = createLiveValues();
  const nodes = [{ format: 'x' }, { type: 'int' }, { type: 'float', format: '.1f' }].map(createNode);
  for (const node of nodes) receiveValue(node, 26);
  for (const expected of ['0x1a 0x1a 26.0', '26 26 26.0', '0x1a 26 26.0']) {
    live.selectNextBase();
    t.equal(nodes.map((node) => live.formatSpan(node)[0]).join(' '), expected);
  }
});

t.test('a baseline displays the increment until it is toggled off', async (t) => {
  const { live, receiveValue } = createLiveValues();
  live.toggleBaseline(COUNTER);
  receiveValue(COUNTER, 10);
  live.toggleBaseline(COUNTER);
  receiveValue(COUNTER, 13, 500);
  t.equal(live.formatDelta(COUNTER), '+3 since z');
  receiveValue(COUNTER, 13, 500, READ_ERROR);
  t.equal(live.formatDelta(COUNTER), undefined);
  receiveValue(COUNTER, 2, 1000);
  t.equal(live.formatDelta(COUNTER), '+? since z');
  live.toggleBaseline(COUNTER);
  t.equal(live.formatDelta(COUNTER), undefined);
});

t.test('the history has the last 240 numeric values', async (t) => {
  const { live, receiveValue } = createLiveValues();
  const textNode = createNode({ type: 'string' });
  receiveValue(textNode, 'a');
  for (let index = 0; index <= 240; index++) receiveValue(LEVEL, index, 1000 * index);
  t.strictSame(
    [live.getHistory(LEVEL).length, live.getHistory(LEVEL)[0], live.getHistory(textNode)],
    [240, [1, 1], []],
  );
});

t.test('on a real clock, the age is measured from the read, not from its arrival', async (t) => {
  const { live, host } = createLiveValues();
  host.timeMs = 5000;
  live.receiveReadings([{ node: LEVEL, value: 1, timeMs: 2000 }]);
  t.equal(live.formatAge(LEVEL), '3 s ago');
});
