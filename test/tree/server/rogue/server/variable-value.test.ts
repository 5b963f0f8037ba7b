import t from 'tap';
import { getProperties } from '../../../../../tree/server/rogue/server/properties.ts';
import { ServedNode } from '../../../../../tree/server/rogue/server/served-node.ts';
import { createVariableValue } from '../../../../../tree/server/rogue/server/variable-value.ts';
import { openBoard } from './served-board.ts';

t.test('the text of an unlabeled code is one of the labels of a writable enum, and has an alarm', async (t) => {
  const served = new ServedNode((await openBoard(t)).root.Mode);
  const state = Object.fromEntries(createVariableValue(served, { value: 'INVALID: 3' }).state);
  t.has(state, { value: 3n, valueDisp: '(unlabeled)', severity: 'AlarmMajor' });
  t.strictSame([...getProperties(served, true).enum.values()], ['Off', 'Fast', '(unlabeled)']);
  t.strictSame([...getProperties(served, false).enum.values()], ['Off', 'Fast']);
});

t.test('an enum array has codes, and a string array is a list', async (t) => {
  const { root } = await openBoard(t);
  const getValue = (node, value) => createVariableValue(new ServedNode(node), { value }).state.get('value');
  t.strictSame(getValue(root.Modes, ['Fast', 'INVALID: 3']).values, [5n, 3n]);
  t.strictSame(getValue(root.Names, ['a', 'b']), ['a', 'b']);
  t.has(getProperties(new ServedNode(root.Modes), true), { enum: null, typeStr: 'uint4(2,)' });
});
