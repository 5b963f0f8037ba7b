// The declared type of a derived value, a local variable or a command's argument.
import { createSpecError } from '../model/field-limits.ts';
import { type Format, MAX_NUMBER_BITS, type TypeName, type ValueType } from '../model/value.ts';
import { parseEnumLabels } from './user-field.ts';

export interface TypeSpec {
  readonly type?: TypeName;
  /** The width of an integer. It sets the range, and a value above 53 bits is a `bigint`. */
  readonly bits?: number;
  readonly enum?: Readonly<Record<string, string>>;
  readonly min?: number;
  readonly max?: number;
  readonly units?: string;
  readonly format?: Format;
}

export function createValueType(spec: TypeSpec, name: string, defaultType: TypeName = 'float'): ValueType {
  const { type = spec.enum ? 'enum' : defaultType, bits, min, max, units, format } = spec;
  const isInteger = type === 'uint' || type === 'int';
  const requireType = (key: keyof TypeSpec, isAllowed: boolean, expected: string): void => {
    if (spec[key] !== undefined && !isAllowed)
      throw createSpecError(key, `${name}: "${key}" requires ${expected}; the type is ${type}.`);
  };
  if (type === 'fixed')
    throw createSpecError('type', `${name} has no register, so its type cannot be fixed. Use float.`);
  if (type === 'enum' && !spec.enum) throw createSpecError('type', `${name}: type enum requires "enum".`);
  requireType('enum', type === 'enum', 'type enum');
  requireType('bits', isInteger, 'an integer type');
  requireType('min', isInteger || type === 'float', 'a numeric type');
  requireType('max', isInteger || type === 'float', 'a numeric type');
  requireType('format', isInteger || format?.[0] === '.', 'an integer type');
  if ((min ?? -Infinity) > (max ?? Infinity))
    throw createSpecError('min', `${name}: "min" must not exceed "max"; received ${min} and ${max}.`);
  return { type, bits, ...parseEnumLabels(spec, name, MAX_NUMBER_BITS), min, max, units, format };
}
