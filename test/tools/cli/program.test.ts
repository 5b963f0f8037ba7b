import t from 'tap';
import {
  appendOptionValue,
  createDurationParser,
  createIntegerParser,
  createNumberParser,
  createProgram,
  parseAddressOption,
  runProgram,
} from '../../../tools/cli/program.ts';
import { Interrupted } from '../../../tools/cli/shutdown.ts';
import { ExpectationError, InputError } from '../../../tree/base/errors.ts';
import { captureOutput } from '../../support/in-process-cli.ts';

async function runAction(action, args = []) {
  const { stderr } = await captureOutput(() => runProgram(createProgram('test').action(action), args));
  const status = process.exitCode ?? 0;
  process.exitCode = 0;
  return { status, stderr };
}

t.test('a number may equal either limit, and may be hexadecimal or contain underscores', async (t) => {
  t.strictSame(['0', '1_000', '0x10', '0.5'].map(createNumberParser(0, 1000)), [0, 1000, 16, 0.5]);
});

t.test('a blank, invalid or out-of-range number is rejected', async (t) => {
  for (const text of [' ', 'x', '-0.1', '1000.1'])
    t.throws(() => createNumberParser(0, 1000)(text), /Expected a number from 0 to 1000/);
});

t.test('an integer option rejects a fraction', async (t) => {
  t.equal(createIntegerParser(0, 9)('2'), 2);
  t.throws(() => createIntegerParser(0, 9)('2.5'), /Expected an integer from 0 to 9/);
});

t.test('a duration is converted to the unit of the option', async (t) => {
  t.strictSame(['1', '2s', '1_500ms'].map(createDurationParser('ms', 1, 2000)), [1, 2000, 1500]);
  t.equal(createDurationParser('s', 0, 9)('250ms'), 0.25);
});

t.test('an invalid or out-of-range duration is rejected', async (t) => {
  for (const text of ['0.5', '2001', '1Hz'])
    t.throws(() => createDurationParser('ms', 1, 2000)(text), /from 1 to 2000 ms/);
});

t.test('an address defaults to loopback, and its port is limited to 65535', async (t) => {
  t.strictSame(parseAddressOption('65535'), { host: '127.0.0.1', port: 65_535 });
  t.strictSame(parseAddressOption('localhost:0'), { host: 'localhost', port: 0 });
  for (const text of ['65536', 'localhost']) t.throws(() => parseAddressOption(text), /Expected HOST:PORT/);
});

t.test('repeated options accumulate in order', async (t) => {
  t.strictSame(appendOptionValue('b', appendOptionValue('a')), ['a', 'b']);
});

for (const [error, status, stderr] of [
  [new InputError('Invalid.'), 2, 'Invalid.\n'],
  [new ExpectationError('Failed.'), 1, 'Failed.\n'],
  [new Interrupted(), 130, 'Interrupted.\n'],
  [new Interrupted({ isOutputError: true }), 130, ''],
]) {
  t.test(`${error.constructor.name} exits with status ${status} and ${JSON.stringify(stderr)}`, async (t) => {
    t.strictSame(await runAction(() => Promise.reject(error)), { status, stderr });
  });
}

t.test('an unknown option exits with status 2, and --version with 0', async (t) => {
  t.equal((await runAction(() => {}, ['--unknown'])).status, 2);
  t.equal((await runAction(() => {}, ['--version'])).status, 0);
});

t.test('an unexpected exception is rethrown', async (t) => {
  await t.rejects(
    runAction(() => Promise.reject(new TypeError('Defect'))),
    /Defect/,
  );
});
