import type { ValueType } from './value.ts';

export type EnumLabels = Pick<ValueType, 'enum' | 'enumAliases'>;
type EnumEntry = readonly [code: number, label: string];

/**
 * Appends the code to each repeated label, as in `Reserved (2)`, so that a value identifies its code. The bare label
 * becomes an alias of its last code in `entries`, which is the code that Rogue writes.
 */
export function createUniqueLabels(entries: readonly EnumEntry[]): EnumLabels {
  const countsByLabel = new Map<string, number>();
  for (const [, label] of entries) countsByLabel.set(label, (countsByLabel.get(label) ?? 0) + 1);
  const labels: Record<number, string> = {};
  const aliases = new Map<string, number>();
  for (const [code, label] of entries) {
    const isRepeated = countsByLabel.get(label)! > 1;
    labels[code] = isRepeated ? `${label} (${code})` : label;
    if (isRepeated) aliases.set(label, code);
  }
  return { enum: labels, enumAliases: aliases.size > 0 ? Object.fromEntries(aliases) : undefined };
}

/** Lists every label that `set` accepts, with its code. Aliases are last. */
export function listEnumEntries({ enum: labels = {}, enumAliases = {} }: EnumLabels): EnumEntry[] {
  return [
    ...Object.entries(labels).map(([code, label]) => [Number(code), label] as const),
    ...Object.entries(enumAliases).map(([label, code]) => [code, label] as const),
  ];
}

export function hasRepeatedLabel(labels: Readonly<Record<number, string>>): boolean {
  const allLabels = Object.values(labels);
  return new Set(allLabels).size < allLabels.length;
}

/**
 * Converts `value` to the input for which Rogue writes the same code: the label as Rogue defines it, or else the code,
 * if that label selects another code.
 */
export function toRogueEnumInput(labels: EnumLabels, value: string): string | number {
  const { enumAliases } = labels;
  const [, bareLabel, code] = /^(.*) \((\d+)\)$/s.exec(value) ?? [];
  if (!enumAliases || !Object.hasOwn(enumAliases, bareLabel) || labels.enum![Number(code)] !== value) return value;
  return enumAliases[bareLabel] === Number(code) ? bareLabel : Number(code);
}
