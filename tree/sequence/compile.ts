// Compiles sequence files to steps. Every step is validated against the tree before the first step runs.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parseDuration } from '../base/quantity.ts';
import { ExpectationError, InputError, ScampError, SeveralErrors, flattenErrors } from '../base/errors.ts';
import { formatList, escapeControlCharacters, quoteString, suggestName } from '../base/text.ts';
import { importUserModule } from '../base/user-module.ts';
import { CheckedFile } from '../config/checked-file.ts';
import { applyConfig, checkConfig } from '../config/index.ts';
import { formatLocation } from '../config/yaml-file.ts';
import { YAML_LIMITS } from '../config/yaml-limits.ts';
import { coerce } from '../model/coerce.ts';
import type { Node } from '../model/node.ts';
import { resolveAssignments, checkArgument } from '../model/uses.ts';
import type { Action, Block, Step } from './action.ts';
import { type ConditionSpec, createExpectStep, createWaitStep } from './conditions.ts';
import validate from './sequence.schema.yml';

interface SequenceModule {
  readonly default: (root: Node, context: object) => unknown;
  readonly parameters?: Record<string, unknown>;
  readonly needs?: Sequence['needs'];
}

const SEQUENCE_LIMITS = { steps: 200_000, calls: 32 } as const;

export type Parameters = Readonly<Record<string, string>>;

export interface Sequence {
  readonly parameters: readonly string[];
  /** The bench requirements of a test sequence. */
  readonly needs?: readonly string[];
  compile(providedParameters: Parameters): Promise<Step>;
}

export interface BuiltIns {
  readonly names: readonly string[];
  findSequence(name: string): Sequence | undefined;
  createTransitionStep(name: string): Pick<Action, 'title' | 'run'>;
}

interface StepSpec extends ConditionSpec {
  readonly set?: Record<string, unknown>;
  readonly with?: Parameters;
  readonly repeat?: string | readonly string[];
  readonly steps?: readonly StepSpec[];
  readonly [key: string]: unknown;
}

interface SequenceSpec {
  readonly parameters?: Readonly<Record<string, string | null>>;
  readonly needs?: readonly string[];
  readonly steps: readonly StepSpec[];
  readonly finally?: readonly StepSpec[];
}

/** The additional keys that each kind of step accepts. */
const KEYS_BY_STEP_KIND: Record<string, readonly string[]> = {
  set: [],
  exec: ['argument'],
  wait: ['equals', 'min', 'max', 'timeout'],
  expect: ['equals', 'min', 'max', 'changes', 'rate', 'over'],
  sleep: [],
  load: ['at'],
  transition: [],
  call: ['with'],
  repeat: ['as', 'steps'],
};

function substituteParameters<T>(value: T, parameters: Parameters): T {
  const getParameter = (_: string, name: string): string => {
    if (Object.hasOwn(parameters, name)) return parameters[name];
    throw new InputError(`Unknown parameter ${quoteString(name)}. ${suggestName(name, Object.keys(parameters))}`);
  };
  if (typeof value === 'string') return value.replace(/\$\{([^}]*)\}/g, getParameter) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((element) => substituteParameters(element, parameters)) as T;
  return Object.fromEntries(Object.entries(value).map((entry) => substituteParameters(entry, parameters))) as T;
}

export function checkParameters(providedParameters: Parameters, knownNames: readonly string[]): void {
  const unknownKey = Object.keys(providedParameters).find((name) => !knownNames.includes(name));
  if (unknownKey)
    throw new InputError(`Unknown parameter ${quoteString(unknownKey)}. ${suggestName(unknownKey, knownNames)}`);
}

export async function createSetStep(
  root: Node,
  values: Readonly<Record<string, unknown>>,
): Promise<Omit<Action, 'location'>> {
  const assignments = resolveAssignments<Node>(root, Object.entries(values));
  await root.setAll(assignments, { dryRun: true });
  const title = `set ${Object.entries(values)
    .map(([path, value]) => `${path} = ${String(value)}`)
    .join(', ')}`;
  return { title, targets: assignments.map(([node]) => node), run: () => root.setAll(assignments) };
}

export function createExecStep(command: Node, argument?: string): Omit<Action, 'location'> {
  if (command.info.kind !== 'command') throw command.createUsageError('exec');
  if (command.info.unavailable) throw new InputError(command.info.unavailable, { path: command.path });
  checkArgument(command, argument);
  return {
    title: `exec ${command.path} ${argument ?? ''}`.trimEnd(),
    targets: [command],
    async run({ signal, report }) {
      const result = await command.exec(argument, { signal, report });
      if (result !== undefined) report(String(result));
    },
  };
}

export class Compiler {
  private readonly root: Node;
  private readonly builtIns: BuiltIns;
  private readonly callStack: string[] = [];
  private readonly files = new Map<string, CheckedFile<SequenceSpec>>();
  private remainingSteps: number = SEQUENCE_LIMITS.steps;

  constructor(root: Node, builtIns: BuiltIns) {
    this.root = root;
    this.builtIns = builtIns;
  }

  /** Loads a built-in sequence or a file. A relative file name is resolved against `directory`. */
  async loadSequence(name: string, directory?: string): Promise<Sequence> {
    const path = directory ? resolve(directory, name) : name;
    if (/\.ya?ml$/i.test(name)) return this.loadYamlSequence(path);
    if (/\.m?js$/i.test(name)) return this.loadModuleSequence(path);
    const builtIn = this.builtIns.findSequence(name);
    if (builtIn) return builtIn;
    throw new InputError(
      `Unknown sequence ${quoteString(name)}. ${suggestName(name, this.builtIns.names)} A file name must end in .yml or .js.`,
    );
  }

  private async loadModuleSequence(path: string): Promise<Sequence> {
    if (!existsSync(path)) throw new InputError(`The file ${escapeControlCharacters(path)} does not exist.`);
    const module = await importUserModule<SequenceModule>(path).catch((error) => {
      throw new InputError(escapeControlCharacters(`Cannot load ${path}: ${String(error)}`));
    });
    if (typeof module.default !== 'function')
      throw new InputError(`${escapeControlCharacters(path)} must export a default function.`);
    const defaults: Record<string, unknown> = module.parameters ?? {};
    // A parameter is coerced to the type of its default.
    const coerceParameter = ([name, text]: [string, string]): [string, unknown] => {
      const type = ({ number: 'float', boolean: 'bool' } as const)[typeof defaults[name] as 'number'];
      return [name, type ? coerce({ type }, text, name) : text];
    };
    const compileSequence = async (providedParameters: Parameters): Promise<Action> => {
      const parameters = {
        ...defaults,
        ...Object.fromEntries(Object.entries(providedParameters).map(coerceParameter)),
      };
      const runModule: Action['run'] = async ({ clock, signal, report, measure }) => {
        const sleep = (delayMs: number): Promise<void> => clock.sleep(delayMs, signal);
        try {
          await module.default(this.root, { parameters, signal, report, measure, sleep });
        } catch (error) {
          throw error instanceof ScampError || signal?.aborted
            ? error
            : new ExpectationError((error as Error)?.stack ?? String(error));
        }
      };
      return { title: 'run the module', location: escapeControlCharacters(path), run: runModule };
    };
    return { parameters: Object.keys(defaults), needs: module.needs, compile: compileSequence };
  }

  private loadYamlSequence(path: string): Sequence {
    const file = this.files.getOrInsertComputed(path, () => new CheckedFile<SequenceSpec>(path, validate));
    const { parameters: defaults = {}, needs, steps, finally: cleanupSpecs = [] } = file.data;
    const compileSequence = async (providedParameters: Parameters): Promise<Block> => {
      const missing = Object.keys(defaults).filter((name) => defaults[name] === null && !(name in providedParameters));
      if (missing.length > 0)
        throw new InputError(`${escapeControlCharacters(path)} requires the parameter ${formatList(missing, 'and')}.`);
      if (this.callStack.includes(resolve(path)))
        throw new InputError(`${escapeControlCharacters(path)} calls itself.`);
      if (this.callStack.length === SEQUENCE_LIMITS.calls)
        throw new InputError(
          `Cannot call ${escapeControlCharacters(path)}: the maximum call depth is ${SEQUENCE_LIMITS.calls}.`,
        );
      const parameters = { ...defaults, ...providedParameters } as Parameters;
      const errors = new Map<string, ScampError>();
      this.callStack.push(resolve(path));
      try {
        const block = {
          steps: await this.compileSteps(steps, file, parameters, errors),
          cleanup: await this.compileSteps(cleanupSpecs, file, parameters, errors),
        };
        if (errors.size > 0) throw new SeveralErrors([...errors.values()]);
        return block;
      } finally {
        this.callStack.pop();
      }
    };
    return { parameters: Object.keys(defaults), needs, compile: compileSequence };
  }

  private async compileSteps(
    specs: readonly StepSpec[],
    file: CheckedFile<SequenceSpec>,
    parameters: Parameters,
    errors: Map<string, ScampError>,
  ): Promise<Step[]> {
    const steps: Step[] = [];
    for (const spec of specs) {
      if (errors.size >= YAML_LIMITS.problems || (errors.size > 0 && this.remainingSteps < 0)) break;
      const location = formatLocation(file.getLocation(spec));
      try {
        if (--this.remainingSteps < 0)
          throw new InputError(`A sequence must have at most ${SEQUENCE_LIMITS.steps} distinct steps.`);
        const { steps: body, ...ownKeys } = spec;
        const substituted = substituteParameters(ownKeys, parameters) as StepSpec;
        const kind = getStepKind(spec);
        const compiled =
          kind === 'repeat'
            ? await this.compileRepeat(substituted, body, (loopParameters) =>
                this.compileSteps(body!, file, { ...parameters, ...loopParameters }, errors),
              )
            : await this.compileStep(kind, substituted, dirname(file.path));
        steps.push(
          'steps' in compiled ? compiled : { location, ...compiled, title: substituted.name ?? compiled.title },
        );
      } catch (error) {
        if (!(error instanceof ScampError)) throw error;
        for (const { message } of flattenErrors(error))
          errors.set(location + message, new InputError(`${location}: ${message}`));
      }
    }
    return steps;
  }

  private async compileRepeat(
    { repeat, as }: StepSpec,
    body: StepSpec['steps'],
    compileBody: (loopParameters: Parameters) => Promise<Step[]>,
  ): Promise<Block> {
    if (!body) throw new InputError('A repeat step requires "steps".');
    const iterationCount =
      typeof repeat === 'string' ? (coerce({ type: 'uint' }, repeat, 'repeat') as number) : repeat!.length;
    if (as === undefined && typeof repeat === 'string')
      return { times: body.length > 0 ? iterationCount : 0, steps: await compileBody({}) };
    if (as === undefined) throw new InputError('A repeat over a list requires "as", the name of its parameter.');
    if (iterationCount > SEQUENCE_LIMITS.steps)
      throw new InputError(
        `A repeat step with "as" must have at most ${SEQUENCE_LIMITS.steps} iterations; received ${iterationCount}.`,
      );
    const steps: Step[] = [];
    for (let iteration = 0; iteration < iterationCount && this.remainingSteps-- >= 0; iteration++) {
      steps.push({
        steps: await compileBody({
          [as as string]: typeof repeat === 'string' ? String(iteration) : repeat![iteration],
        }),
      });
    }
    if (steps.length < iterationCount)
      throw new InputError(`A sequence must have at most ${SEQUENCE_LIMITS.steps} distinct steps.`);
    return { steps };
  }

  private async compileStep(kind: string, spec: StepSpec, directory: string): Promise<Omit<Action, 'location'> | Step> {
    const { root } = this;
    const subject = spec[kind] as string;
    if (kind === 'set') return createSetStep(root, spec.set!);
    if (kind === 'exec') return createExecStep(root.node(subject), spec.argument as string | undefined);
    if (kind === 'wait' || kind === 'expect')
      return (kind === 'wait' ? createWaitStep : createExpectStep)(root.node(subject), spec);
    if (kind === 'transition') return this.builtIns.createTransitionStep(subject);
    if (kind === 'sleep') {
      const delayMs = parseDuration(subject);
      return { title: `sleep ${subject}`, run: ({ clock, signal }) => clock.sleep(delayMs, signal) };
    }
    if (kind === 'load') {
      const { assignments } = await checkConfig(
        root.node((spec.at as string | undefined) ?? ''),
        resolve(directory, subject),
      );
      return {
        title: `load ${subject}`,
        targets: assignments.map(([node]) => node),
        run: () => applyConfig(root, assignments),
      };
    }
    const callee = await this.loadSequence(subject, directory);
    checkParameters(spec.with ?? {}, callee.parameters);
    return callee.compile(spec.with ?? {});
  }
}

function getStepKind(spec: StepSpec): string {
  const keys = Object.keys(spec);
  const kinds = keys.filter((key) => Object.hasOwn(KEYS_BY_STEP_KIND, key));
  if (kinds.length !== 1)
    throw new InputError(
      `A step must have exactly one of the keys ${formatList(Object.keys(KEYS_BY_STEP_KIND))}; received ${kinds.length}. Start each step with "- ".`,
    );
  const unknownKey = keys.find(
    (key) => key !== 'name' && key !== kinds[0] && !KEYS_BY_STEP_KIND[kinds[0]].includes(key),
  );
  if (unknownKey) throw new InputError(`"${unknownKey}" is not a valid key of the ${kinds[0]} step.`);
  return kinds[0];
}
