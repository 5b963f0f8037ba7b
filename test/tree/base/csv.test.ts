import t from 'tap';
import { formatCsvLine } from '../../../tree/base/csv.ts';

t.test('numbers and booleans are not escaped', async (t) => {
  t.equal(formatCsvLine([-1, 2n, true]), '-1,2,true\n');
});

t.test('a string that would start a formula gets a prefix', async (t) => {
  t.equal(formatCsvLine(['=A1', '-1', '@a', 'a=1']), "'=A1,'-1,'@a,a=1\n");
});

t.test('separators and quotes are quoted, also in an array', async (t) => {
  t.equal(formatCsvLine(['a"b', 'a\nb', [1, 2]]), '"a""b","a\nb","1,2"\n');
});
