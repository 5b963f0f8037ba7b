import { isolateCallback } from '../../tree/base/callbacks.ts';
import { SeveralErrors, flattenErrors, asScampError } from '../../tree/base/errors.ts';
import type { Node } from '../../tree/model/index.ts';
import { loadNodes } from '../../tree/model/loading.ts';
import { type Block, type Runner, runStep } from '../../tree/sequence/action.ts';
import type { Parameters } from '../../tree/sequence/compile.ts';

/** Compiles the sequences in `names` (built-in, YAML or module), passing each the parameters that it declares. */
export async function compileSequences(
  root: Node,
  names: readonly string[],
  provided: Parameters = {},
): Promise<Block> {
  const { Compiler, checkParameters } = await import('../../tree/sequence/compile.ts');
  await loadNodes(root);
  const compiler = new Compiler(
    root,
    (await import('../../devices/daq/built-in-sequences.ts')).createBuiltInSequences(root),
  );
  try {
    const sequences = [];
    for (const name of names) sequences.push(await compiler.loadSequence(name));
    checkParameters(
      provided,
      sequences.flatMap(({ parameters }) => parameters),
    );
    const steps = [];
    for (const sequence of sequences) {
      steps.push(
        await sequence.compile(
          Object.fromEntries(Object.entries(provided).filter(([name]) => sequence.parameters.includes(name))),
        ),
      );
    }
    return { steps };
  } catch (error) {
    throw new SeveralErrors(flattenErrors(asScampError(error)), 'Nothing was run.');
  }
}

export const createSilentRunner = (root: Node): Runner => ({
  clock: root.tree.clock,
  signal: undefined,
  before() {},
  report() {},
  measure() {},
});

/** Runs sequences in order, as `scamp run` does. It does not prompt for confirmation. */
export async function runSequences(
  root: Node,
  names: string | readonly string[],
  {
    parameters = {},
    ...hooks
  }: Partial<Runner> & { parameters?: Readonly<Record<string, string | number | boolean>> } = {},
): Promise<void> {
  const texts = Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, String(value)]));
  const runner = { ...createSilentRunner(root), ...hooks };
  const report = isolateCallback('The report callback of a sequence', runner.report);
  await runStep(await compileSequences(root, [names].flat(), texts), { ...runner, report });
}
