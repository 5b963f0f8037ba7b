import t from 'tap';
import { createNodeVariable } from '../../../../tree/server/channel-access/node-variable.ts';
import { Alarm, Severity } from '../../../../tree/protocol/channel-access/dbr.ts';
import { choice, command, device, int, uint, variable } from '../../../../tree/model/index.ts';
import { openSourceBoard } from '../../../support/source-board.ts';

async function openBoard(t) {
  const calls = [];
  const board = device('Test board', {
    Taps: uint(0x0, 'Filter taps', { bits: 8, length: 4 }),
    Gain: uint(0x4, 'Gain', { bits: 8, min: 1 }),
    Mode: choice(0x8, 'Mode', { 0: 'Off', 4: 'On' }, { bits: 3 }),
    Skew: int(0xc, 'Skew', { bits: 8, alarm: { severity: 'error', message: 'Skewed' } }),
    Label: variable('Label', { type: 'string', get: () => '', set: (_, text) => calls.push(text) }),
    Pair: variable('Pair', { type: 'uint', length: 2, get: () => [0, 0], set: (_, pair) => calls.push(pair) }),
    Fire: command('Fires', () => void calls.push('Fire')),
    Move: command('Moves', (_, steps) => void calls.push(steps), { argument: { type: 'int' } }),
  });
  const root = await openSourceBoard(t, board);
  return { root, calls, getVariable: (path) => createNodeVariable(root.node(path), () => {}) };
}

t.test('a short put preserves the other elements of the word', async (t) => {
  const { root, getVariable } = await openBoard(t);
  await root.Taps.set([1, 2, 3, 4]);
  await getVariable('Taps').write([9, '8'], 'test');
  t.strictSame(await root.Taps.get(), [9, 8, 3, 4]);
});

t.test('a short put with an invalid element writes nothing', async (t) => {
  const { root, getVariable } = await openBoard(t);
  await t.rejects(getVariable('Taps').write([9, 256], 'test'), { message: /Taps\[1\]/ });
  t.strictSame(await root.Taps.get(), [0, 0, 0, 0]);
});

t.test('a short put to an array that is not in registers is rejected', async (t) => {
  const { calls, getVariable } = await openBoard(t);
  await t.rejects(getVariable('Pair').write([1], 'test'), { name: 'InputError' });
  t.strictSame(calls, []);
});

t.test('a put to an enum is a name or an index, and an empty string is neither', async (t) => {
  const { root, getVariable } = await openBoard(t);
  await getVariable('Mode').write([1], 'test');
  for (const input of ['', 4, 0.5])
    await t.rejects(getVariable('Mode').write([input], 'test'), /a state's name or an index from 0 to 1/);
  t.equal(await root.Mode.get(), 'On');
});

t.test('only a number other than 0 runs a command', async (t) => {
  const { calls, getVariable } = await openBoard(t);
  for (const input of ['no', '', NaN])
    await t.rejects(getVariable('Fire').write([input], 'test'), { name: 'InputError' });
  for (const input of [0, '0', '1']) await getVariable('Fire').write([input], 'test');
  t.strictSame(calls, ['Fire']);
});

t.test('a long string ends at NUL or at its last character, and no character is wrapped', async (t) => {
  const { calls, getVariable } = await openBoard(t);
  const { write } = getVariable('Label').toLongString();
  for (const values of [[65, 0, 66], [65, 66], ['67', '68'], ['text']]) await write(values, 'test');
  await t.rejects(write([321], 'test'), { message: /from 0 to 255/ });
  t.strictSame(calls, ['A', 'AB', 'CD', 'text']);
});

t.test("a bound that the map omits is the register's, not 0", async (t) => {
  const { getVariable } = await openBoard(t);
  t.strictSame(getVariable('Gain').metadata.displayRange, { min: 1, max: 255 });
  t.strictSame(getVariable('Skew').metadata.controlRange, { min: -128, max: 127 });
  t.equal(getVariable('Skew').metadata.displayRange, undefined);
});

t.test('the alarm status of an integer agrees with its limits', async (t) => {
  const { root, getVariable } = await openBoard(t);
  const skew = getVariable('Skew');
  t.strictSame(skew.metadata.alarmLimits, { hihi: 1, lolo: -1 });
  for (const [value, alarm, severity] of [
    [0, Alarm.none, Severity.none],
    [1, Alarm.hihi, Severity.major],
    [-1, Alarm.lolo, Severity.major],
  ]) {
    await root.Skew.set(value);
    t.hasStrict(await skew.read(), { alarm, severity });
  }
});

t.test('a complete put sets an array that is not in registers', async (t) => {
  const { calls, getVariable } = await openBoard(t);
  await getVariable('Pair').write([1, 2], 'test');
  t.strictSame(calls, [[1, 2]]);
});

t.test('a put of 0 is the argument of a command that has one', async (t) => {
  const { calls, getVariable } = await openBoard(t);
  await getVariable('Move').write([0], 'test');
  t.strictSame(calls, [0]);
});

t.test('a put is logged with its client and operation', async (t) => {
  const { root } = await openBoard(t);
  const entries = [];
  for (const node of [root.Gain, root.Fire])
    await createNodeVariable(node, (entry) => entries.push(entry)).write([1], 'alice');
  t.hasStrict(entries, [
    { who: 'alice', op: 'set', what: 'Gain=1' },
    { who: 'alice', op: 'exec', what: 'Fire=1' },
  ]);
});

t.test('a PV is read-only without a log, and an array has no long string', async (t) => {
  const { root } = await openBoard(t);
  t.hasStrict(createNodeVariable(root.Taps, undefined), { write: undefined, toLongString: undefined });
});

t.test('the value of a command is undefined', async (t) => {
  const { getVariable } = await openBoard(t);
  t.hasStrict(await getVariable('Fire').read(), { alarm: Alarm.undefined, severity: Severity.invalid });
});
