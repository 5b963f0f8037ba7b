// Compiles the `steps` of a command.
import { checkAssignment, checkExecution, checkRead } from '../access/precheck.ts';
import { pollUntil } from '../base/deadline.ts';
import { ExpectationError, InputError } from '../base/errors.ts';
import { formatList, quoteString } from '../base/text.ts';
import { isTruthy } from '../expression/values.ts';
import { coerce, parseBoolean } from '../model/coerce.ts';
import type { Context } from '../model/context.ts';
import { createSpecError } from '../model/field-limits.ts';
import type { Node } from '../model/node.ts';
import type { Value } from '../model/value.ts';
import { type VariableTypes, type Variables, toOperand, toTargetInput } from './software-expression.ts';
import { type References, type TargetDefinition, isCommandDefinition, withErrorLocation } from './software-scope.ts';
import { type StepOperand, createExpressionOperand, createLiteralOperand } from './step-operand.ts';

const WAIT_POLL_MS = 10;
const RESERVED_NAMES = ['argument', 'true', 'false', 'null', 'this', '__proto__'];

interface ExpressionStep {
  readonly expression: string;
}
interface ExecStep {
  readonly path: string;
  readonly argument?: string;
}
interface WaitStep {
  readonly until: string;
  readonly timeout: number;
}
interface ReadStep {
  readonly path: string;
  readonly as: string;
}
interface WhenStep {
  readonly condition: string;
  readonly steps: readonly StepSpec[];
  readonly else?: readonly StepSpec[];
}

/** Maps a path or `sleep` to a literal or an expression, or `exec`, `wait`, `read` or `when` to its parameters. */
export type StepSpec = Readonly<
  Record<string, Value | ExpressionStep | ExecStep | WaitStep | ReadStep | WhenStep | undefined>
>;

export interface Step {
  /** Throws if the step is certain to fail. It does not access the hardware, and `variables` has only the argument. */
  precheck(device: Node, variables: Variables): void;
  run(context: Context, variables: Variables): Promise<unknown>;
}

function checkKeys(parameters: object, subject: string, requiredKeys: string[], optionalKey?: string): void {
  const allowedKeys = optionalKey ? [...requiredKeys, optionalKey] : requiredKeys;
  withErrorLocation(parameters, undefined, () => {
    const invalidKey = Object.keys(parameters).find((key) => !allowedKeys.includes(key));
    if (invalidKey) {
      const expected = formatList(allowedKeys.map(quoteString));
      throw createSpecError(
        invalidKey,
        `A key of ${subject} must be ${expected}; received ${quoteString(invalidKey)}.`,
      );
    }
    const missingKey = requiredKeys.find((key) => !(key in parameters));
    if (missingKey) throw new InputError(`${subject} requires ${quoteString(missingKey)}.`);
  });
}

const parseDuration = (input: unknown, name: string): number =>
  coerce({ type: 'float', min: 0 }, input, name) as number;

/** Checks that the inputs of `operand` are available, and returns its value if that requires no read. */
function precheckOperand<T>(operand: StepOperand<T>, device: Node, variables: Variables): T | undefined {
  for (const path of operand.inputs) checkRead(device.node(path));
  return operand.evaluateOffline(variables);
}

export class StepCompiler {
  private readonly references: References;
  /** The variables that are bound on every path to the current step. */
  private variableTypes: VariableTypes;

  constructor(references: References, variableTypes: VariableTypes) {
    this.references = references;
    this.variableTypes = variableTypes;
  }

  compileSteps(specs: readonly StepSpec[]): Step {
    const steps = specs.flatMap((spec) =>
      Object.entries(spec).map(([key, body]) => withErrorLocation(spec, key, () => this.compileStep(key, body))),
    );
    return {
      precheck: (device, variables) => steps.forEach((step) => step.precheck(device, variables)),
      run: async (context, variables) => {
        for (const step of steps) await step.run(context, variables);
      },
    };
  }

  /** A literal or an expression always denotes a value, so a field may be named `read` or `wait`. */
  private compileStep(key: string, body: StepSpec[string]): Step {
    if (typeof body !== 'object' || Array.isArray(body))
      return this.compileValueStep(key, createLiteralOperand(body), true);
    if (!('expression' in body)) {
      if (key === 'exec') return this.compileExec(body as ExecStep);
      if (key === 'wait') return this.compileWait(body as WaitStep);
      if (key === 'read') return this.compileRead(body as ReadStep);
      if (key === 'when') return this.compileWhen(body as WhenStep);
    }
    checkKeys(body, key, ['expression']);
    return this.compileValueStep(key, this.compileOperand(body as ExpressionStep, 'expression', toTargetInput), false);
  }

  private compileOperand<Key extends string, T>(
    owner: Partial<Record<Key, string>>,
    key: Key,
    convert: Parameters<typeof createExpressionOperand<T>>[3],
  ): StepOperand<T> {
    return withErrorLocation(owner, key, () =>
      createExpressionOperand(owner[key]!, this.variableTypes, this.references, convert),
    );
  }

  private compileValueStep(path: string, operand: StepOperand, isLiteral: boolean): Step {
    if (path === 'sleep') return compileSleep(operand);
    const target = this.references.resolveTarget(path);
    if (target.kind === 'command' && target.argument) return compileCall(path, target, operand);
    if (target.kind === 'command' || isCommandDefinition(target)) {
      if (!isLiteral || !parseBoolean(operand.constant))
        throw new InputError(`${path} is a command: write ${path}: 1.`);
      return compileCall(path, target, undefined);
    }
    if ('constant' in operand) coerce(target, operand.constant, path);
    return {
      precheck: (device, variables) => checkAssignment(device.node(path), precheckOperand(operand, device, variables)),
      run: async ({ device, set }, variables) => set(path, await operand.evaluate(device, variables)),
    };
  }

  private compileExec(spec: ExecStep): Step {
    checkKeys(spec, 'exec', ['path'], 'argument');
    const target = withErrorLocation(spec, 'path', () => this.references.resolveTarget(spec.path));
    if (!isCommandDefinition(target)) throw new InputError(`${spec.path} is a value, not a command.`);
    const operand = spec.argument === undefined ? undefined : this.compileOperand(spec, 'argument', toTargetInput);
    return compileCall(spec.path, target, operand);
  }

  private compileWait(spec: WaitStep): Step {
    checkKeys(spec, 'wait', ['until', 'timeout']);
    const timeoutMs = withErrorLocation(spec, 'timeout', () => parseDuration(spec.timeout, 'timeout'));
    const condition = this.compileOperand(spec, 'until', isTruthy);
    return {
      precheck: (device, variables) => {
        precheckOperand(condition, device, variables);
        const input = condition.inputs.map((path) => device.node(path)).find(({ info }) => info.readChanges);
        if (input) throw input.createUsageError('poll');
      },
      run: async ({ device, clock, signal }, variables) => {
        await clock.synchronize();
        const options = { timeoutMs, periodMs: clock.scaleMargin(WAIT_POLL_MS), signal };
        if (await pollUntil(clock, options, () => condition.evaluate(device, variables))) return;
        const lastValues = condition.inputs.map((path) => ` ${path} was ${device.node(path).last.display}.`);
        throw new ExpectationError(
          `The condition ${quoteString(spec.until)} was not met in ${timeoutMs} ms.${lastValues.join('')}`,
        );
      },
    };
  }

  private compileRead(spec: ReadStep): Step {
    checkKeys(spec, 'read', ['path', 'as']);
    const { path, as: name } = spec;
    const type = withErrorLocation(spec, 'path', () => this.references.resolveInput(path));
    if (!/^[A-Za-z_]\w*$/.test(name) || RESERVED_NAMES.includes(name))
      throw new InputError(`"as" must be an identifier that is not reserved; received ${quoteString(name)}.`);
    this.variableTypes = new Map(this.variableTypes).set(name, type.type);
    return {
      precheck: (device) => checkRead(device.node(path)),
      run: async ({ get }, variables) => (variables[name] = toOperand(type, await get(path))),
    };
  }

  private compileWhen(spec: WhenStep): Step {
    checkKeys(spec, 'when', ['condition', 'steps'], 'else');
    const condition = this.compileOperand(spec, 'condition', isTruthy);
    const elseCompiler = new StepCompiler(this.references, this.variableTypes);
    const thenBranch = this.compileSteps(spec.steps);
    const elseBranch = elseCompiler.compileSteps(spec.else ?? []);
    const elseTypes = elseCompiler.variableTypes;
    this.variableTypes = new Map(
      this.variableTypes
        .entries()
        .filter(([name]) => elseTypes.has(name))
        .map(([name, type]) => [name, elseTypes.get(name) === type ? type : undefined]),
    );
    return {
      precheck: (device, variables) => {
        const isMet = precheckOperand(condition, device, variables);
        if (isMet !== undefined) (isMet ? thenBranch : elseBranch).precheck(device, variables);
      },
      run: async (context, variables) =>
        ((await condition.evaluate(context.device, variables)) ? thenBranch : elseBranch).run(context, variables),
    };
  }
}

function compileSleep(operand: StepOperand): Step {
  if ('constant' in operand) parseDuration(operand.constant, 'sleep');
  return {
    precheck: (device, variables) => void parseDuration(precheckOperand(operand, device, variables) ?? 0, 'sleep'),
    run: async ({ device, sleep }, variables) =>
      sleep(parseDuration(await operand.evaluate(device, variables), 'sleep')),
  };
}

function compileCall(path: string, target: TargetDefinition, operand: StepOperand | undefined): Step {
  const argument = target.kind === 'command' ? target.argument : undefined;
  if (operand && !argument) throw new InputError(`${path} takes no argument.`);
  if (!operand && argument && !argument.optional) throw new InputError(`${path} requires an argument.`);
  if (argument && operand?.constant !== undefined) coerce(argument, operand.constant, path);
  return {
    precheck: (device, variables) => {
      const input = operand && precheckOperand(operand, device, variables);
      checkExecution(device.node(path), operand && input === undefined ? undefined : { input });
    },
    run: async ({ device, exec }, variables) => exec(path, await operand?.evaluate(device, variables)),
  };
}
