import t from 'tap';
import { parse } from 'yaml';
import { importClass } from '../../../tools/import/import-class.ts';
import { PythonError } from '../../../tools/import/python-session.ts';
import { createReadResult, describeClass, describeVariable, encodeInteger } from '../../support/class-descriptions.ts';

const SOURCE = { module: 'board', className: 'Top', args: {} };

/** Imports a class whose variables all read as 7 from the word at `address`. */
function importNodes(description, address) {
  const sendRequest = async (op) => (op === 'build' ? description : createReadResult(encodeInteger(7), address, 7));
  return importClass({ sendRequest }, SOURCE, ['Header']);
}

t.test("the class's offset is added to its nodes", async (t) => {
  const { text, check } = await importNodes(
    describeClass([describeVariable('A', { offset: 4 })], { offset: 0x100 }),
    0x104,
  );
  t.equal(text, '# Header\n\nname: Top\nnodes:\n  A: { offset: 0x104 }\n');
  t.strictSame(check, { valueCount: 5, differences: [], uncheckedPaths: [] });
});

t.test("a variable whose value differs from pyrogue's is omitted", async (t) => {
  const { text, check } = await importNodes(
    describeClass([describeVariable('A'), describeVariable('B', { offset: 4 })]),
    0,
  );
  t.strictSame(parse(text), {
    name: 'Top',
    nodes: { A: { offset: 0 } },
    omitted: { B: "its value differs from pyrogue's: expected 7, actual 0" },
  });
  t.equal(check.differences.length, 1);
});

t.test('an exception in the constructor names the class, with a hint for its type', async (t) => {
  const raiseException = (exception) =>
    importClass(
      { sendRequest: () => Promise.reject(Object.assign(new PythonError(`${exception}: x`), { exception })) },
      SOURCE,
      [],
    );
  await t.rejects(raiseException('TypeError'), /^Cannot build board:Top: TypeError: x\n.*--arg NAME=VALUE/);
  await t.rejects(raiseException('ModuleNotFoundError'), /PYTHONPATH/);
  await t.rejects(raiseException('ValueError'), /^Cannot build board:Top: ValueError: x$/);
});
