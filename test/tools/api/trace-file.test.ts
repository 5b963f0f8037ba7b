import { readFileSync } from 'node:fs';
import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { runScamp } from '../../support/cli.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

const BOARD = { sim: true, board: 'encoder-kcu105' };
const TARGET = '--sim --board encoder-kcu105';

t.test('open replaces an existing trace only with overwrite', async (t) => {
  const trace = createTemporaryDirectory(t)('trace.jsonl', 'old');
  await t.rejects(open({ ...BOARD, trace }), { kind: 'input', message: /exists.*overwrite/ });
  t.equal(readFileSync(trace, 'utf8'), 'old');
  await using root = await open({ ...BOARD, trace, overwrite: true });
  await root.App.Fmc.Position.get();
  t.match(readFileSync(trace, 'utf8'), /^\{"op":"read"/);
});

t.test('a device needs no overwrite', async (t) => {
  await using root = await open({ ...BOARD, trace: '/dev/null' });
  t.equal(await root.Core.AxiVersion.ScratchPad.get(), 0);
});

t.test('every output option leaves an existing file alone', async (t) => {
  const file = createTemporaryDirectory(t)('output', 'old');
  const calls = [
    `get App.Fmc.Position ${TARGET} --trace`,
    `hil ${TARGET} --trace`,
    `hil ${TARGET} --junit`,
    `watch App.Fmc.Position --count 1 ${TARGET} --csv`,
    `snapshot ${TARGET}`,
    `config save ${TARGET}`,
    'sim --out',
  ];
  const results = await Promise.all(calls.map((call) => runScamp(`${call} ${file}`)));
  results.forEach((result, index) => t.match(result, { status: 2, stderr: /exists.*--overwrite/ }, calls[index]));
  t.equal(readFileSync(file, 'utf8'), 'old');
  t.equal((await runScamp(`${calls[0]} ${file} --overwrite`)).status, 0);
  t.match(readFileSync(file, 'utf8'), /^\{"op":"read"/);
});
