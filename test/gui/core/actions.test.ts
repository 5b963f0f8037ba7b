import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import {
  activateNode,
  loadConfiguration,
  runCommand,
  runSequence,
  saveConfiguration,
  setValue,
} from '../../../gui/core/actions.ts';
import { RO, bool, choice, command, strobe, uint } from '../../../tree/model/index.ts';
import { openBoard, startApp } from '../harness.ts';

const CANCELED = 'Nothing was written.';
const { signal } = new AbortController();
const NODES = {
  Period: uint(0x0, '', { format: 'd' }),
  Enable: bool(0x4, ''),
  Mode: choice(0x8, '', { 0: 'Dark', 1: 'Slow' }),
  Level: uint(0xc, '', RO),
  Gain: uint(0x10, '', { format: 'd', confirm: 'Risky.', appliedBy: 'Enable' }),
  Reboot: strobe(0x14, '', { confirm: 'Reboots.' }),
  Blind: uint(0x18, '', { access: 'wo' }),
  Fifo: uint(0x30, '', { effect: 'fifo' }),
  Mask: bool(0x1c, '', { length: 2 }),
  Echo: command('', (_, value) => value, { argument: { type: 'uint', description: 'a number' } }),
  Indirect: command('', ({ exec }) => exec('Reboot')),
};

async function startSession(t, options) {
  const board = await openBoard(t, NODES);
  const gui = await startApp(t, board.root, options);
  const respondWith = async (operation, ...responses) => {
    const result = operation.catch((error) => error.message);
    for (const keys of responses) {
      await gui.waitForDialog();
      gui.pressKeys(...keys.split(' '));
    }
    return result;
  };
  const writeInput = (text) => {
    const file = join(gui.directory, 'input.yml');
    writeFileSync(file, text);
    return file;
  };
  return { ...board, ...gui, respondWith, writeInput };
}

for (const [name, responses, expected] of [
  ['Period', ['4 2 ENTER'], 'Period = 42'],
  ['Period', ['z ENTER ESCAPE'], undefined],
  ['Enable', ['DOWN ENTER'], 'Enable = True'],
  ['Mode', ['s ENTER'], 'Mode = Slow'],
  ['Gain', ['3 ENTER', 'y'], 'Gain = 3. It takes effect when Enable is set to 1.'],
  ['Gain', ['3 ENTER', 'n'], CANCELED],
  ['Reboot', ['y'], 'Reboot: done'],
  ['Reboot', ['n'], CANCELED],
  ['Indirect', ['y'], 'Indirect: done'],
  ['Indirect', ['n'], 'Stopped before Reboot.'],
] as const) {
  t.test(`activating ${name} with ${responses} returns ${expected}`, async (t) => {
    const { session, root, link, respondWith } = await startSession(t);
    t.equal(await respondWith(activateNode(session, root[name], signal), ...responses), expected);
    t.equal(link.getWrites().length, /=|done/.test(expected) ? 1 : 0);
  });
}

t.test("a command's argument is prompted for, and its result is returned", async (t) => {
  const { session, root, respondWith } = await startSession(t);
  t.equal(await respondWith(activateNode(session, root.Echo, signal), 'z ENTER BACKSPACE 5 ENTER'), 'Echo: 5');
});

t.test('a write is read back, and is the initial text of the next prompt', async (t) => {
  const { session, root, getLines, respondWith } = await startSession(t);
  await setValue(session, root.Period, '7');
  const result = activateNode(session, root.Period, signal);
  t.equal(getLines().at(-1), 'Period = 7');
  await respondWith(result, 'ESCAPE');
});

t.test('a bool array is edited as text', async (t) => {
  const { session, root, getLines, respondWith } = await startSession(t);
  const result = activateNode(session, root.Mask, signal);
  t.equal(getLines().at(-1), 'Mask =');
  await respondWith(result, 'ESCAPE');
});

t.test('a write-only value is not read back', async (t) => {
  const { session, root } = await startSession(t);
  await setValue(session, root.Blind, '7');
  t.equal(session.live.getReading(root.Blind), undefined);
});

t.test('invalid uses are rejected, and are not logged', async (t) => {
  const { session, root } = await startSession(t);
  await t.rejects(activateNode(session, root.Level, signal), /read-only/);
  await t.rejects(runCommand(session, root.Period, undefined, signal), { name: 'InputError' });
  await t.rejects(setValue(session, { info: { unavailable: 'Banked.' } }, '1'), { message: 'Banked.' });
  t.strictSame(session.log.entries, []);
});

t.test('--read-only rejects a write', async (t) => {
  const { session, root } = await startSession(t, { readOnly: true });
  await t.rejects(setValue(session, root.Period, '1'), /--read-only/);
});

t.test('--yes skips each confirmation', async (t) => {
  const { session, root } = await startSession(t, { yes: true });
  for (const name of ['Reboot', 'Indirect'])
    t.equal(await runCommand(session, root[name], undefined, signal), `${name}: done`);
});

t.test('saving over a file needs a confirmation', async (t) => {
  const { session, respondWith, writeInput } = await startSession(t);
  const file = writeInput('old');
  t.equal(await respondWith(saveConfiguration(session, file, false), 'n'), 'Nothing was saved.');
  t.equal(readFileSync(file, 'utf8'), 'old');
  await respondWith(saveConfiguration(session, file, true), 'y');
  t.match(readFileSync(file, 'utf8'), /Level/);
});

for (const [responses, expectedGain] of [
  [['n'], 0],
  [['y', 'n'], 0],
  [['y', 'y'], 3],
] as const) {
  t.test(`a load with the responses ${responses} sets Gain to ${expectedGain}`, async (t) => {
    const { session, root, respondWith, writeInput } = await startSession(t);
    await respondWith(loadConfiguration(session, writeInput(`${root.name}: { Gain: 3 }`)), ...responses);
    t.equal(await root.Gain.get(), expectedGain);
  });
}

t.test('a declined step ends a stepwise sequence, and its finally steps run with no prompt', async (t) => {
  const { session, root, respondWith, writeInput } = await startSession(t);
  const file = writeInput(
    'steps: [{ set: { Period: 1 } }, { set: { Period: 2 } }]\nfinally: [{ set: { Enable: true } }]',
  );
  t.match(await respondWith(runSequence(session, [file], true, signal), 'y', 'n'), /Stopped before: /);
  t.strictSame([await root.Period.get(), await root.Enable.get()], [1, true]);
});

t.test('a sequence does not start if a confirmation is declined', async (t) => {
  const { session, respondWith, writeInput } = await startSession(t);
  t.equal(
    await respondWith(runSequence(session, [writeInput('steps: [{ exec: Reboot }]')], false, signal), 'n'),
    CANCELED,
  );
});

t.test('sequences are logged as calls, with absolute file names and their parameters', async (t) => {
  const { session } = await startSession(t, { compileSequences: async () => ({ steps: [] }) });
  await runSequence(session, ['start'], false, signal);
  await runSequence(session, ['a.yml', 'stop', 'x=1=2'], false, signal);
  const steps = [join(process.cwd(), 'a.yml'), 'stop'].map((call) => ({ call, with: { x: '1=2' } }));
  t.strictSame(
    session.log.entries.map(({ step }) => step),
    [{ call: 'start' }, { repeat: 1, steps }],
  );
});

t.test('a value whose read has a side effect is not read back', async (t) => {
  const { session, root } = await startSession(t);
  await setValue(session, root.Fifo, '7');
  t.equal(session.live.getReading(root.Fifo), undefined);
});

t.test("the prompt for a command's argument has its description", async (t) => {
  const { session, root, getLines, respondWith } = await startSession(t);
  const result = activateNode(session, root.Echo, signal);
  t.equal(getLines().at(-1), 'Echo, a number:');
  await respondWith(result, 'ESCAPE');
});

t.test('--read-only rejects a confirmed load', async (t) => {
  const { session, root, link, respondWith, writeInput } = await startSession(t, { readOnly: true });
  t.match(await respondWith(loadConfiguration(session, writeInput(`${root.name}: { Period: 3 }`)), 'y'), /--read-only/);
  t.strictSame(link.getWrites(), []);
});
