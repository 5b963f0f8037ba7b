import t from 'tap';
import { coerce } from '../../../tree/model/coerce.ts';
import { createUniqueLabels, toRogueEnumInput } from '../../../tree/model/enum-labels.ts';
import { choice } from '../../../tree/model/index.ts';

const LABELS = createUniqueLabels([
  [3, 'Spare'],
  [0, 'Idle (0)'],
  [1, 'Spare'],
]);

t.test('a repeated label has its code appended, and is an alias of its last code', async (t) => {
  t.strictSame(LABELS, { enum: { 0: 'Idle (0)', 1: 'Spare (1)', 3: 'Spare (3)' }, enumAliases: { Spare: 1 } });
});

t.test('the bare label, the label with its code, and the code are accepted', async (t) => {
  t.strictSame(
    ['Spare', 'spare', 'Spare (3)', 'spare(3)', 3].map((input) => coerce({ type: 'enum', ...LABELS }, input, 'A')),
    ['Spare (1)', 'Spare (1)', 'Spare (3)', 'Spare (3)', 'Spare (3)'],
  );
});

t.test('in TypeScript, a repeated label selects its highest code', async (t) => {
  t.equal(coerce(choice(0, '', { 2: 'Spare', 1: 'Spare' }), 'Spare', 'A'), 'Spare (2)');
});

t.test("Rogue's input is the code where the bare label selects another code", async (t) => {
  t.strictSame(
    ['Spare (1)', 'Spare (3)', 'Idle (0)', 'INVALID: 2'].map((value) => toRogueEnumInput(LABELS, value)),
    ['Spare', 3, 'Idle (0)', 'INVALID: 2'],
  );
});
