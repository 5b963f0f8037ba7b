import { InputError, type ScampError, SeveralErrors, asScampError } from '../base/errors.ts';
import { quoteString } from '../base/text.ts';
import { coerce } from './coerce.ts';
import type { NodeInfo } from './info.ts';
import type { Value } from './value.ts';
import { type Named, isExcludedFromBulk, matchPattern, resolvePath } from './paths.ts';

type HasInfo = { readonly info: NodeInfo };

export const isReadable = ({ info }: HasInfo): boolean => info.access === 'rw' || info.access === 'ro';
export const isWritable = ({ info }: HasInfo): boolean => info.access === 'rw' || info.access === 'wo';

/** Returns why a node does not support `use`. The error message prefixes the text with the node's path. */
export function getFailureReason({ kind, access }: NodeInfo, use: 'get' | 'set' | 'exec' | 'poll'): string {
  if (kind === 'device') return `is a device: specify one of its ${use === 'exec' ? 'commands' : 'values'}`;
  if (kind === 'command') return 'is a command, and has no value: run it with exec';
  if (use === 'exec') return 'is a value, not a command';
  if (use === 'set') return 'is read-only';
  return access === 'wo' ? 'is write-only' : 'has a read side effect, so it cannot be polled';
}

/** Validates and converts a command's argument. Throws an InputError if it is invalid. */
export function checkArgument({ path, info }: HasInfo & { path: string }, input: unknown): Value | undefined {
  const { argument } = info;
  if (input !== undefined && argument) return coerce(argument, input, path);
  if (input !== undefined) throw new InputError(`${path} takes no argument.`, { path });
  if (!argument || argument.optional) return undefined;
  throw new InputError(`${path} requires an argument: ${argument.description}.`, { path });
}

/** The matches of `pattern` that satisfy `isEligible`. Throws an InputError if there are none. */
export function findMatches<N extends Named<N>>(
  from: N,
  pattern: string,
  isEligible: (node: N) => boolean,
  use: string,
): N[] {
  const eligibleNodes = matchPattern(from, pattern, false).filter(isEligible);
  if (eligibleNodes.length > 0) return eligibleNodes;
  const skippedNode = matchPattern(from, pattern, true).find(isEligible);
  if (!skippedNode) throw new InputError(`${quoteString(pattern)} matches no node that can be ${use}.`);
  const cause = isExcludedFromBulk(skippedNode, from) ? '`bulk: false`' : 'a read side effect';
  const reason = skippedNode.info.unavailable ?? `Wildcards skip nodes with ${cause}: specify the full path.`;
  throw new InputError(`${quoteString(pattern)} matches only nodes such as ${skippedNode.path}. ${reason}`);
}

/** Creates the error for a batch that failed validation. */
export function createRejectedBatchError(errors: readonly ScampError[], batchSize: number): ScampError {
  return batchSize === 1 && errors.length === 1 ? errors[0] : new SeveralErrors(errors, 'Nothing was written.');
}

/** Resolves the targets of a batch. If a path is invalid, the error also lists the batch's invalid values. */
export function resolveAssignments<N extends Named<N> & { check(input: unknown): unknown }>(
  from: N,
  pairs: readonly (readonly [N | string, unknown])[],
): (readonly [N, unknown])[] {
  const resolveTarget = (target: N | string): N[] => {
    if (typeof target !== 'string') return [target];
    return target.includes('*') ? findMatches(from, target, isWritable, 'set') : [resolvePath(from, target)];
  };
  try {
    return pairs.flatMap(([target, input]) => resolveTarget(target).map((node) => [node, input] as const));
  } catch {
    const errors = pairs.flatMap(([target, input]) => {
      try {
        for (const node of resolveTarget(target)) node.check(input);
        return [];
      } catch (error) {
        return [asScampError(error)];
      }
    });
    throw createRejectedBatchError(errors, pairs.length);
  }
}
