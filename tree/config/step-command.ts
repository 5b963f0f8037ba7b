// A command that is declared as a list of steps.
import { ScampError } from '../base/errors.ts';
import { coerce, formatAllowedValues } from '../model/coerce.ts';
import { joinConfirmTexts } from '../model/confirmation.ts';
import type { CommandDefinition, CommonOptions } from '../model/definition.ts';
import type { Argument } from '../model/info.ts';
import type { Scalar, Value } from '../model/value.ts';
import { StepCompiler, type StepSpec } from './command-steps.ts';
import { type Variables, toOperand } from './software-expression.ts';
import { type References, withErrorLocation } from './software-scope.ts';
import { type TypeSpec, createValueType } from './software-type.ts';

interface ArgumentSpec extends TypeSpec {
  readonly description?: string;
  readonly default?: Scalar;
}

export interface StepOptions extends Omit<CommonOptions, 'resources'> {
  readonly argument?: ArgumentSpec;
}

export type CommandSpec = StepOptions & { readonly description?: string; readonly steps: readonly StepSpec[] };

function createArgument(spec: ArgumentSpec, name: string): { argument: Argument; defaultValue: Value | undefined } {
  const type = withErrorLocation(spec, undefined, () => createValueType(spec, `The argument of ${name}`));
  const defaultValue = withErrorLocation(spec, 'default', () =>
    spec.default === undefined ? undefined : coerce(type, spec.default, `The default argument of ${name}`),
  );
  const description = spec.description ?? formatAllowedValues(type);
  return { argument: { ...type, description, optional: defaultValue !== undefined }, defaultValue };
}

export function createStepCommand(spec: CommandSpec, name: string, references: References): CommandDefinition {
  const { argument, defaultValue } = spec.argument ? createArgument(spec.argument, name) : {};
  const variableTypes = new Map(argument ? [['argument', argument.type]] : []);
  const body = new StepCompiler(references, variableTypes).compileSteps(spec.steps);
  const bindArgument = (value: Value | undefined = defaultValue): Variables =>
    argument && value !== undefined ? { argument: toOperand(argument, value) } : {};
  const confirmSources = [spec, ...references.targets];
  return {
    kind: 'command',
    description: spec.description ?? '',
    hidden: spec.hidden,
    argument,
    confirm: joinConfirmTexts(confirmSources.map(({ confirm }) => confirm)),
    losesHome: confirmSources.some(({ losesHome }) => losesHome) || undefined,
    precheck: (device, call) => body.precheck(device, call ? bindArgument(call.argument) : {}),
    run: async (context, value: Value | undefined) => {
      try {
        body.precheck(context.device, bindArgument(value));
        await body.run(context, bindArgument(value));
      } catch (error) {
        if (!(error instanceof ScampError) || error.path !== undefined) throw error;
        throw error.withLocation({ path: context.device.node(name).path });
      }
    },
  };
}
