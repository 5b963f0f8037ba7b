import { InputError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';

/**
 * Throws an InputError if two groups have a name in common. Each key describes one member of its group, such as "a board". Names
 * that differ in letter case do not collide, since a path selects the exact spelling first.
 */
export function assertUniqueNames(namesByGroup: Readonly<Record<string, readonly string[]>>): void {
  const groupByName = new Map<string, string>();
  for (const [group, names] of Object.entries(namesByGroup)) {
    for (const name of names) {
      const previousGroup = groupByName.getOrInsert(name, group);
      if (previousGroup !== group)
        throw new InputError(
          `${quoteString(name)} is the name of both ${previousGroup} and ${group}. Rename ${group.replace(/^an? /, 'the ')}.`,
        );
    }
  }
}
