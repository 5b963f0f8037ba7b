import t, { type Test } from 'tap';
import { command, device, local } from '../../../tree/model/index.ts';
import { type Runner, listActions, runStep } from '../../../tree/sequence/action.ts';
import { type BuiltIns, Compiler, createExecStep } from '../../../tree/sequence/compile.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';

const BUILT_INS: BuiltIns = {
  names: ['stop'],
  findSequence: (name) =>
    name === 'stop'
      ? { parameters: [], compile: async () => ({ title: name, location: name, run: async () => {} }) }
      : undefined,
  createTransitionStep: (title) => ({ title, run: async () => {} }),
};

/** Compiles the first of `files`, in a temporary directory. */
async function compileFiles(t: Test, files: Record<string, string>, parameters = {}) {
  const root = await createSoftwareTree(t, {
    Level: local('', 0, { max: 9 }),
    Block: device('', { Gain: local('', 0) }),
    Start: command('', () => {}),
    Double: command('', (_, value: number) => 2 * value, { argument: { type: 'uint' } }),
  });
  const sequence = await new Compiler(root, BUILT_INS).loadSequence(Object.keys(files)[0], createDirectory(t, files));
  const step = await sequence.compile(parameters);
  const runSequence = async (signal?: AbortSignal): Promise<string[]> => {
    const reports: string[] = [];
    const report: Runner['report'] = (text) => void reports.push(text);
    await runStep(step, { clock: root.tree.clock, signal, report, measure() {}, before() {} });
    return reports;
  };
  return { root, actions: listActions(step), runSequence };
}

function createDirectory(t: Test, files: Record<string, string>): string {
  const createFile = createTemporaryDirectory(t);
  for (const [name, text] of Object.entries(files)) createFile(name, text);
  return createFile();
}

async function compileTitles(t: Test, text: string, parameters = {}): Promise<string[]> {
  const { actions } = await compileFiles(t, { 'steps.yml': text }, parameters);
  return actions.map(({ title }) => title);
}

t.test('a provided parameter overrides its default', async (t) => {
  const text = "parameters: { a: 1, b: 2 }\nsteps: [{ set: { Level: '${a}' } }, { set: { Level: '${b}' } }]";
  t.strictSame(await compileTitles(t, text, { b: '3' }), ['set Level = 1', 'set Level = 3']);
});

t.test('a counted repeat binds its index from 0', async (t) => {
  const text = "steps: [{ repeat: 2, as: index, steps: [{ exec: Start, name: 'start ${index}' }] }]";
  t.strictSame(await compileTitles(t, text), ['start 0', 'start 1']);
});

const INVALID_SEQUENCES: Record<string, readonly [text: string, message: RegExp]> = {
  'a missing parameter': ['parameters: { gain: }\nsteps: [{ exec: Start }]', /parameter gain/],
  'an unknown parameter': ["steps: [{ sleep: '${delay}' }]", /Unknown parameter "delay"/],
  recursion: ['steps: [{ call: steps.yml }]', /calls itself/],
  'two kinds in one step': ['steps: [{ exec: Start, sleep: 1s }]', /exactly one of the keys/],
  'a key of another kind': ['steps: [{ exec: Start, timeout: 1s }]', /"timeout" .* exec/],
  'exec of a value': ['steps: [{ exec: Level }]', /not a command/],
  'an unexpected argument': ['steps: [{ exec: Start, argument: 1 }]', /no argument/],
  'a list repeat without as': ['steps: [{ repeat: [1], steps: [{ exec: Start }] }]', /"as"/],
  'too many iterations': ['steps: [{ repeat: 200001, as: index, steps: [{ exec: Start }] }]', /at most 200000/],
  'a step without a kind': ['steps: [{ name: a }]', /exactly one of the keys .*; received 0/],
  'a repeat without steps': ['steps: [{ repeat: 2 }]', /requires "steps"/],
  'an undeclared parameter of a call': ['steps: [{ call: stop, with: { a: 1 } }]', /Unknown parameter "a"/],
  'a missing module': ['steps: [{ call: missing.js }]', /missing.js does not exist/],
  'too many steps': [
    'steps: [{ exec: Start }, { repeat: 200000, as: index, steps: [] }]',
    /at most 200000 distinct steps/,
  ],
  'errors in steps and finally': [
    'steps: [{ set: { Level: 10 } }]\nfinally: [{ call: other }]',
    /yml:1:.*10[^]*yml:2:.*"other"/,
  ],
};

for (const [name, [text, message]] of Object.entries(INVALID_SEQUENCES)) {
  t.test(`compilation rejects ${name}`, async (t) => {
    await t.rejects(compileTitles(t, text), { exitStatus: 2, message });
  });
}

t.test('each kind of step has a title', async (t) => {
  const text = `steps:
  - { exec: Double, argument: 2 }
  - { wait: Level, min: 1, timeout: 1s }
  - { expect: Level, max: 1 }
  - sleep: 5ms
  - transition: running
  - call: stop`;
  t.strictSame(await compileTitles(t, text), [
    'exec Double 2',
    'wait for Level to be at least 1',
    'expect Level to be at most 1',
    'sleep 5ms',
    'running',
    'stop',
  ]);
});

t.test('a list repeat binds each element, and a call passes parameters', async (t) => {
  const { actions } = await compileFiles(t, {
    'main.yml': "steps: [{ repeat: [4, 6], as: level, steps: [{ call: set.yml, with: { value: '${level}' } }] }]",
    'set.yml': "parameters: { value: }\nsteps: [{ set: { Level: '${value}' } }]",
  });
  t.strictSame(
    actions.map(({ title }) => title),
    ['set Level = 4', 'set Level = 6'],
  );
});

t.test('a counted repeat without as is compiled once, and runs each iteration', async (t) => {
  const text = 'steps: [{ repeat: 3, steps: [{ exec: Double, argument: 2 }, { exec: Start }, { sleep: 5ms }] }]';
  const { root, actions, runSequence } = await compileFiles(t, { 'main.yml': text });
  t.equal(actions.length, 3);
  t.strictSame(await runSequence(), ['4', '4', '4']);
  t.equal(root.tree.clock.nowMs(), 15);
});

t.test('set and load list their targets, and write only when they run', async (t) => {
  const { root, actions, runSequence } = await compileFiles(t, {
    'main.yml': 'steps: [{ set: { Level: 2 } }, { load: gain.yml, at: Block }]',
    'gain.yml': 'Gain: 3',
  });
  const targets = actions.flatMap((action) => action.targets!);
  const readTargets = () => Promise.all(targets.map((node) => node.get()));
  t.strictSame(await readTargets(), [0, 0]);
  await runSequence();
  t.strictSame(await readTargets(), [2, 3]);
  t.equal(await root.node('Block.Gain').get(), 3);
});

t.test('32 nested calls compile, and 33 are rejected', async (t) => {
  const createCallChain = (depth: number) =>
    Object.fromEntries(
      Array.from({ length: depth }, (_, index) => [
        `${index}.yml`,
        `steps: [{ call: ${index + 1 < depth ? `${index + 1}.yml` : 'stop'} }]`,
      ]),
    );
  t.equal((await compileFiles(t, createCallChain(32))).actions.length, 1);
  await t.rejects(compileFiles(t, createCallChain(33)), /maximum call depth is 32/);
});

t.test('compilation stops after 100 errors', async (t) => {
  const { errors } = await t.rejects(compileTitles(t, `steps:\n${'  - exec: Level\n'.repeat(150)}`));
  t.equal(errors.length, 100);
});

t.test("a module's parameters are coerced to the types of their defaults", async (t) => {
  const module = `export const parameters = { count: 1, isOn: false, label: '', other: 7 };
export default (root, { parameters, report }) => report(JSON.stringify(parameters));`;
  const { runSequence } = await compileFiles(t, { 'main.mjs': module }, { count: '2', isOn: 'true', label: '3' });
  t.strictSame(await runSequence(), ['{"count":2,"isOn":true,"label":"3","other":7}']);
});

t.test('a module must load and export a default function', async (t) => {
  await t.rejects(compileFiles(t, { 'main.mjs': 'export default (' }), /Cannot load .*SyntaxError/);
  await t.rejects(compileFiles(t, { 'main.mjs': 'export default 1' }), /must export a default function/);
});

t.test("a module's exception is an ExpectationError, and a ScampError keeps its kind", async (t) => {
  const runModule = async (body: string) =>
    (await compileFiles(t, { 'main.mjs': `export default async (root) => { ${body} };` })).runSequence();
  await t.rejects(runModule("throw new Error('Too far')"), { kind: 'expectation', message: /Too far/ });
  await t.rejects(runModule('await root.Level.set(10)'), { kind: 'input' });
});

t.test("an abort interrupts a module's sleep with the abort reason", async (t) => {
  const { root, runSequence } = await compileFiles(t, { 'main.mjs': 'export default (_, { sleep }) => sleep(1000);' });
  const controller = new AbortController();
  root.tree.clock.after(10, () => controller.abort(new RangeError('Interrupted')));
  await t.rejects(runSequence(controller.signal), RangeError);
});

t.test('a repeat with an empty body has no iterations', async (t) => {
  const directory = createDirectory(t, { 'main.yml': 'steps: [{ repeat: 4000000000, steps: [] }]' });
  const sequence = await new Compiler(await createSoftwareTree(t, {}), BUILT_INS).loadSequence('main.yml', directory);
  t.strictSame(await sequence.compile({}), { steps: [{ times: 0, steps: [] }], cleanup: [] });
});

t.test('an unavailable command is rejected at compile time', async (t) => {
  const unavailable = { path: 'Start', info: { kind: 'command', unavailable: 'The link has no streams.' } };
  t.throws(() => createExecStep(unavailable), { kind: 'input', message: /no streams/ });
});

t.test('parameter substitution preserves a boolean key', async (t) => {
  t.strictSame(await compileTitles(t, 'steps: [{ expect: Level, changes: false }]'), [
    'expect Level to remain constant',
  ]);
});

t.test('a programming error in a step is not reported as an input error', async (t) => {
  const builtIns = { ...BUILT_INS, createTransitionStep: () => BigInt(0.5) };
  const directory = createDirectory(t, { 'main.yml': 'steps: [{ transition: running }]' });
  const sequence = await new Compiler(await createSoftwareTree(t, {}), builtIns).loadSequence('main.yml', directory);
  await t.rejects(sequence.compile({}), RangeError);
});

t.test('a file name with no directory is reported as it was entered', async (t) => {
  const compiler = new Compiler(await createSoftwareTree(t, {}), BUILT_INS);
  await t.rejects(compiler.loadSequence('missing.js'), { message: 'The file missing.js does not exist.' });
});

t.test('the step limit is reported once, at the first step past it', async (t) => {
  const text = `steps:\n  - { repeat: 199998, as: index, steps: [] }\n${'  - sleep: 1ms\n'.repeat(3)}`;
  await t.rejects(compileTitles(t, text), { message: /^.*yml:4:.*at most 200000 distinct steps\.$/ });
});
