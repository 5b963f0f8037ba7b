import t from 'tap';
import { assertRegisterPositions } from '../../../tools/cli/register-positions.ts';

t.test('only a field with no bit position is rejected', async (t) => {
  const nodes = [{ info: { kind: 'field', bit: 0 } }, { info: { kind: 'variable' } }];
  t.doesNotThrow(() => assertRegisterPositions(nodes, 'map'));
  t.throws(() => assertRegisterPositions([...nodes, { path: 'A', info: { kind: 'field' } }], 'map'), {
    message: /^map requires a register map, and A is accessed through Rogue/,
  });
});
