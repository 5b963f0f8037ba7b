import t from 'tap';
import { parseClassSource } from '../../../tools/import/class-source.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

t.test('a module is a dotted name or an existing file', async (t) => {
  const file = createTemporaryDirectory(t)('my: board.py', '');
  t.strictSame(parseClassSource('surf.axi:AxiVersion', []), { module: 'surf.axi', className: 'AxiVersion', args: {} });
  t.equal(parseClassSource(`${file}:Top`, []).module, file);
  t.throws(() => parseClassSource('missing.py:Top', []), /"missing.py" does not exist/);
  for (const text of ['surf.axi', 'surf.axi:', ':Top', 'surf/axi:Top', 'surf:Top()'])
    t.throws(() => parseClassSource(text, []), /must be MODULE:CLASS/, text);
});

t.test('an argument is split at its first equals sign, and occurs once', async (t) => {
  t.strictSame(parseClassSource('a:B', ['url=a=b', 'empty=']).args, { url: 'a=b', empty: '' });
  t.throws(() => parseClassSource('a:B', ['lanes']), /--arg must be NAME=VALUE; received "lanes"/);
  t.throws(() => parseClassSource('a:B', ['a=1', 'a=2']), /--arg a is specified twice/);
});
