import t from 'tap';
import { createSlowBlock, createSlowNames, getSlowFields } from '../../../../devices/daq/recorder/slow-values.ts';

const VARIABLES = [
  { name: 'Card.Lane[2]', type: 'INT64' },
  { name: 'Mode', type: 'CHARSTR' },
];

t.test('the block has stale flags, a scalar for each number and an array for each string', async (t) => {
  const fields = createSlowBlock(VARIABLES).fields.map(({ name, rank }) => [name, rank]);
  t.strictSame(fields, [
    ['StaleFlags', 1],
    ['Card_Lane_2', 0],
    ['Mode', 1],
  ]);
});

t.test('Configure maps each field to its full name', async (t) => {
  t.strictSame(createSlowNames(VARIABLES).values, { keys: 'epicsname', Card_Lane_2: 'Card.Lane[2]', Mode: 'Mode' });
});

t.test('an omitted value is zero or empty, and stale', async (t) => {
  const createFlags = (mask) => ({ shape: [1], elements: Uint32Array.of(mask) });
  t.strictSame(getSlowFields(VARIABLES, { Mode: 'On' }), { StaleFlags: createFlags(1), Card_Lane_2: 0, Mode: 'On' });
  t.strictSame(getSlowFields(VARIABLES, { 'Card.Lane[2]': 7 }), {
    StaleFlags: createFlags(2),
    Card_Lane_2: 7,
    Mode: '',
  });
});

t.test('an undeclared value is rejected', async (t) => {
  t.throws(() => getSlowFields(VARIABLES, { Mod: 1 }), /"Mod" is not a slow value.*Mode/);
});
