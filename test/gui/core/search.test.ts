import t from 'tap';
import { Search } from '../../../gui/core/search.ts';

const createSearch = (paths) => new Search({ loadedChildren: paths.map((path) => ({ path, loadedChildren: [] })) });
const findPaths = (search, query) => search.findNodes(query).map(({ path }) => path);
const RANKED_PATHS = ['A.Rate', 'A.RateMax', 'A.FrameRate', 'Rate.Count', 'R.A.T.E'];

t.test('matches are ranked by name, prefix, substring, path and subsequence', async (t) => {
  t.strictSame(findPaths(createSearch(['Other', ...RANKED_PATHS.toReversed()]), ' RA te'), RANKED_PATHS);
});

t.test('the result does not depend on the previous query', async (t) => {
  const search = createSearch(['Abc', 'Xyz', 'Abd']);
  t.strictSame(
    ['ab', 'abd', 'ab', 'x'].map((query) => findPaths(search, query)),
    [['Abc', 'Abd'], ['Abd'], ['Abc', 'Abd'], ['Xyz']],
  );
});

t.test('at most 500 results are returned, and the best is kept', async (t) => {
  const paths = findPaths(createSearch([...Array.from({ length: 600 }, (_, index) => `Rate${index}`), 'Rate']), 'rate');
  t.strictSame([paths.length, paths[0]], [500, 'Rate']);
});
