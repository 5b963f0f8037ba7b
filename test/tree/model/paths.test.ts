import t from 'tap';
import { device, local, times } from '../../../tree/model/index.ts';
import { matchPattern, resolvePath } from '../../../tree/model/paths.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';

const VALUE = local('', 0);
const root = await createSoftwareTree(t, {
  Lane: times(2, () => device('', { RxCount: VALUE })),
  Bank: device('', { RxCount: VALUE }, { indirect: true }),
  Gain: VALUE,
  GAIN: VALUE,
});
const listMatches = (pattern: string, everywhere = false): string[] =>
  matchPattern(root, pattern, everywhere).map(({ path }) => path);
const LANE_COUNTS = ['Lane[0].RxCount', 'Lane[1].RxCount'];

t.test('a name is case-insensitive unless that is ambiguous', async (t) => {
  t.equal(resolvePath(root, ' lane[1].rxcount ').path, 'Lane[1].RxCount');
  t.equal(resolvePath(root, 'GAIN').path, 'GAIN');
  t.throws(() => resolvePath(root, 'gain'), { kind: 'input' });
});

t.test('../ selects the parent, and fails at the root', async (t) => {
  t.equal(resolvePath(root.node('Lane[0].RxCount'), '../../Gain').path, 'Gain');
  t.throws(() => resolvePath(root, '../Gain'), { kind: 'input' });
});

t.test('a missing child gets a hint', async (t) => {
  t.throws(() => resolvePath(root, 'Lane[2]'), { message: /Lane\[0\] to Lane\[1\]/ });
  t.throws(() => resolvePath(root, 'Bank.RxCuont'), { message: /"RxCount"/ });
  t.throws(() => resolvePath(root, 'Gain.Low'), { message: /no children/ });
});

t.test('a path has at most 1024 characters', async (t) => {
  t.equal(resolvePath(root, 'Gain'.padEnd(1024)).path, 'Gain');
  t.throws(() => resolvePath(root, 'Gain'.padEnd(1025)), { message: /1024/ });
});

t.test('* matches within one name, and its literals do not overlap', async (t) => {
  t.strictSame(listMatches('Lane[*].r*c*t'), LANE_COUNTS);
  t.strictSame(listMatches('*Count'), []);
  t.strictSame(listMatches('Gai*ain'), []);
  t.strictSame(listMatches('G*x*n'), []);
});

t.test('a wildcard enters an indirect device only by name, or with everywhere', async (t) => {
  t.strictSame(listMatches('**Count'), LANE_COUNTS);
  t.strictSame(listMatches('*.RxCount'), LANE_COUNTS);
  t.strictSame(listMatches('B*.RxCount'), ['Bank.RxCount']);
  t.strictSame(listMatches('**Count', true), [...LANE_COUNTS, 'Bank.RxCount']);
});
