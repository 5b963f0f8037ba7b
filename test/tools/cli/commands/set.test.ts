import { join } from 'node:path';
import t from 'tap';
import { runCommand } from '../../../support/in-process-cli.ts';

const MAP = `name: Dac
nodes:
  Code: { offset: 0, bits: 8 }
  Fifo: { offset: 4, kind: fifo }
  Volts: { from: Code, scale: 0.5 }
  Inverse: { expression: 1 / Code, write: { Code: 'value > 1 ? 0 : 1' } }
  Next: { expression: Fifo, write: { Code: int(value) } }
`;
const mapFile = join(t.testdir({ 'dac.yml': MAP }), 'dac.yml');
const runSet = (assignment) => runCommand(['set', assignment, '--board', mapFile, '--sim']);

t.test('a derived value is printed as its register stores it', async (t) => {
  t.equal((await runSet('Volts=1.2')).stdout, 'Volts  1.0\n');
});

t.test('a failed read-back is reported, and the write succeeds', async (t) => {
  const { status, stderr } = await runSet('Inverse=2');
  t.equal(status, 0);
  t.match(stderr, /Inverse was set, but its printed value was not read back: .*Division by zero/);
});

t.test('a derived value with a read side effect is not read back', async (t) => {
  t.equal((await runSet('Next=3')).stdout, 'Next  3.0\n');
});
