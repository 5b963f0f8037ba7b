import t from 'tap';
import { affine, expression, steps } from '../../../tree/config/software-builders.ts';
import { References } from '../../../tree/config/software-scope.ts';
import { MapScope } from '../../../tree/config/map-scope.ts';
import { device, local, uint } from '../../../tree/model/index.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';

t.test('the builders declare the same nodes as YAML', async (t) => {
  const { root } = await openMemoryBoard(t, {
    Load: steps('', [{ Percent: { expression: 'argument' } }], { argument: { default: 50 } }),
    Percent: affine('', 'Volts', { scale: 25 }),
    Volts: expression('', 'Code * Step', { write: { Code: 'round(value / Step)' } }),
    Step: local('', 0.25),
    Code: uint(0, '', { confirm: 'Moves.' }),
  });
  await root.Load.exec();
  t.strictSame([await root.Code.get(), await root.Percent.get(), root.Load.info.confirm], [8, 50, 'Moves.']);
});

t.test('a cycle is rejected when the tree opens', async (t) => {
  await t.rejects(openMemoryBoard(t, { A: expression('', 'B'), B: affine('', 'A') }), /A depends on itself/);
});

t.test('a YAML map resolves the unlinked nodes of a TypeScript block', async (t) => {
  const scope = new MapScope();
  scope.members.Code = uint(0, '', { confirm: 'Moves.' });
  scope.members.Block = device('', { Inner: affine('', '../Code'), Outer: affine('', 'Inner') });
  const { targets } = References.buildDefinition(scope, (references) => ({
    targets: [references.resolveTarget('Block.Outer')],
  }));
  t.hasStrict(targets, [{ kind: 'derived', confirm: 'Moves.' }]);
});
