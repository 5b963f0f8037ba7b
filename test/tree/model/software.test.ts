import t from 'tap';
import { inLane, withResources } from '../../../tree/model/resources.ts';
import { derived, local, perDevice, variable } from '../../../tree/model/software.ts';

const LABELS = { enum: { 0: 'a' } };

t.test("a local value's type follows its initial value", async (t) => {
  const definitions = [local('', true), local('', 'a'), local('', 1), local('', 'a', LABELS)];
  t.strictSame(
    definitions.map(({ type }) => type),
    ['bool', 'string', 'float', 'enum'],
  );
});

t.test('a derived value is a float unless it has labels', async (t) => {
  t.strictSame(
    [{}, LABELS].map((options) => derived('', [], Number, options).type),
    ['float', 'enum'],
  );
});

t.test('a variable is writable only with a setter', async (t) => {
  t.strictSame(
    [undefined, Number].map((set) => variable('', { type: 'uint', get: Number, set }).access),
    ['ro', 'rw'],
  );
});

t.test('perDevice calls the factory once for each device', async (t) => {
  let instanceCount = 0;
  const getInstance = perDevice(() => ++instanceCount);
  const device = {};
  t.strictSame([{ device }, { device: {} }, { device }].map(getInstance), [1, 2, 1]);
});

t.test("withResources keeps a member's own resources", async (t) => {
  const { A, B } = withResources(['shared'], { A: local('', 0), B: local('', 0, inLane(2)) });
  t.strictSame([A.resources, B.resources], [['shared'], ['lane 2']]);
});

t.test('a repeated label has its code appended, and the bare label selects its highest code', async (t) => {
  const options = { enum: { 0: 'Off', 1: 'Spare', 2: 'Spare' } };
  const localDefinition = local('', 'Spare', options);
  const derivedDefinition = derived('', [], (result) => result, options);
  for (const definition of [localDefinition, derivedDefinition]) {
    t.strictSame(definition.enum, { 0: 'Off', 1: 'Spare (1)', 2: 'Spare (2)' });
    t.strictSame(definition.enumAliases, { Spare: 2 });
  }
  t.equal(localDefinition.initial, 'Spare (2)');
  t.strictSame(
    ['Off', 'Spare', 1].map((result) => derivedDefinition.compute(result)),
    ['Off', 'Spare (2)', 'Spare (1)'],
  );
});
