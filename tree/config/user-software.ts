// The nodes of a user map that have no address: derived values, local variables and commands.
import { coerce } from '../model/coerce.ts';
import type {
  CommandDefinition,
  Definition,
  DefinitionScope,
  DerivedDefinition,
  VariableDefinition,
} from '../model/definition.ts';
import { createSpecError } from '../model/field-limits.ts';
import { parseNumber } from '../model/number-text.ts';
import type { TypeName } from '../model/value.ts';
import { type AffineSpec, type ExpressionSpec, createAffineValue, createExpressionValue } from './derived-values.ts';
import { References, withErrorLocation } from './software-scope.ts';
import { createValueType } from './software-type.ts';
import { type CommandSpec, createStepCommand } from './step-command.ts';
import type { FieldSpec } from './user-field.ts';

export interface SoftwareSpec
  extends
    FieldSpec,
    Partial<Pick<AffineSpec & ExpressionSpec, 'from' | 'scale' | 'add' | 'expression' | 'write'>>,
    Partial<Pick<CommandSpec, 'steps' | 'argument'>> {
  readonly initial?: string;
}

const COMMON_KEYS = 'description hidden confirm losesHome';
const VALUE_KEYS = `${COMMON_KEYS} bulk config units format min max`;

/** The allowed keys of each kind of software node. The first key identifies the kind. */
const KEYS_BY_KIND = [
  `from scale add ${VALUE_KEYS}`,
  `expression write type bits enum ${VALUE_KEYS}`,
  `initial access type bits enum ${VALUE_KEYS}`,
  `steps argument ${COMMON_KEYS}`,
].map((keys) => keys.split(' '));

/** Returns the allowed keys of `spec`, or undefined if it is not a software node. */
export const getSoftwareKeys = (spec: object): readonly string[] | undefined =>
  KEYS_BY_KIND.find((keys) => keys[0] in spec);

function inferType(initial: string, name: string): TypeName {
  if (/^(?:true|false)$/i.test(initial)) return 'bool';
  return parseNumber(initial, name) === undefined ? 'string' : 'float';
}

function createLocalVariable(spec: SoftwareSpec, text: string, name: string): VariableDefinition {
  const { description = '', access = 'rw', hidden, confirm, losesHome, config, bulk } = spec;
  if (config && access !== 'rw')
    throw createSpecError('config', `${name}: "config" requires access rw; received ${access}.`);
  const type = createValueType(spec, name, spec.type ?? inferType(text, name));
  const initial = withErrorLocation(spec, 'initial', () => coerce(type, text, `The initial value of ${name}`));
  return { kind: 'variable', description, access, hidden, confirm, losesHome, config, bulk, ...type, initial };
}

/** Called after every device and field of the map exists. A SpecError is reported at its owner and key. */
export function createSoftwareNode(spec: SoftwareSpec, name: string, scope: DefinitionScope): Definition {
  return References.buildDefinition(scope, (references) => {
    if (spec.from !== undefined) return createAffineValue(spec as AffineSpec, references);
    if (spec.expression !== undefined) return createExpressionValue(spec as ExpressionSpec, name, references);
    if (spec.initial !== undefined) return createLocalVariable(spec, spec.initial, name);
    return createStepCommand(spec as CommandSpec, name, references);
  });
}

/** As `createSoftwareNode`, for a `spec` that is known to be valid. Its expressions and steps are compiled on first use. */
export function createLazySoftwareNode(spec: SoftwareSpec, name: string, scope: DefinitionScope): Definition {
  if (spec.initial !== undefined) return createSoftwareNode(spec, name, scope);
  // The instances of a block share one definition, since its paths are relative.
  let definition: DerivedDefinition | CommandDefinition | undefined;
  return {
    kind: 'unlinked',
    nodeKind: spec.steps ? 'command' : 'derived',
    isValidated: true,
    link: (_, treeScope) =>
      (definition ??= createSoftwareNode(spec, name, treeScope) as DerivedDefinition | CommandDefinition),
  };
}
