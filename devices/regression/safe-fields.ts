// Helpers that write, verify and restore the fields that a register map declares safe.
import { RefusedError } from '../../tree/base/errors.ts';
import { readNodesOrThrow } from '../../tree/config/index.ts';
import { getStoredBitMask } from '../../tree/model/bit-order.ts';
import { type BitField, fromRaw, packBits } from '../../tree/model/codec.ts';
import type { Node, Value } from '../../tree/model/index.ts';
import { isSameValue } from '../../tree/model/value.ts';
import type { Checks } from './checks.ts';
import { Skipped } from './test.ts';

export const isField = ({ info }: Node): boolean => info.kind === 'field' && !info.indirect;

export const isStaticField = (node: Node): boolean =>
  isField(node) && !node.info.volatile && !node.info.counter && !node.info.alarm;

export const isSafeSetting = (node: Node): boolean =>
  isStaticField(node) && node.info.safe === true && node.info.access === 'rw' && !node.info.effect;

/** Decodes `raw` as a value of the field. For a packed array, every element is set to the decoded value. */
export function decodeRaw({ info }: Node, raw: bigint): Value {
  const element = fromRaw(info as BitField, info.bits! > 32 ? raw : Number(raw));
  return info.length === undefined ? element : Array.from({ length: info.length }, () => element);
}

/** Lists the addresses of the words that contain bits of `field`. */
export const listWordAddresses = ({ info }: Node): number[] =>
  packBits(info as BitField, 0).map(({ index }) => info.address! + 4 * index);

/** Decodes the raw `patterns`, and omits those that `field` would reject. */
export function getValidValues(field: Node, patterns: readonly bigint[]): Value[] {
  return patterns.flatMap((raw) => {
    try {
      return [field.check(decodeRaw(field, raw & getStoredBitMask(field.info)))];
    } catch {
      return [];
    }
  });
}

/** Runs `operation`, and then restores the values of `fields`. */
export async function preserveFields(
  { root }: Checks,
  fields: readonly Node[],
  operation: () => Promise<void>,
): Promise<void> {
  const before = await readNodesOrThrow(root, fields);
  await operation().finally(() => root.setAll(before.map(({ node, value }) => [node, value] as const)));
}

export async function writeAndVerifyField(check: Checks, field: Node, value: Value, when?: string): Promise<void> {
  check.signal?.throwIfAborted();
  // The read below reports the expected and actual values, which a failed read-back does not.
  await field.set(value).catch((error) => (error.kind === 'mismatch' ? undefined : Promise.reject(error)));
  await check.assertNodeValue(field, value, when);
}

export async function areAllFieldsZero(root: Node, fields: readonly Node[]): Promise<boolean> {
  return (await readNodesOrThrow(root, fields)).every(({ node, value }) => isSameValue(value, decodeRaw(node, 0n)));
}

/**
 * Positive control for tests that expect 0, since an unconnected block also reads 0. A register of `device` must read
 * non-zero, or a safe field must retain a non-zero write. Throws Skipped if all read 0 and no safe field is writable.
 */
export async function verifyBlockIsConnected(check: Checks, device: Node): Promise<void> {
  const fields = check.absent.filterPresentNodes(device.values().filter(isField));
  if (!(await areAllFieldsZero(check.root, fields))) return;
  const reason = `${device.path || device.name} reads only zeros, and has no safe register that can be written`;
  const field = fields.find(isSafeSetting);
  const value = field && getValidValues(field, [1n, -1n]).at(0);
  if (!field || value === undefined) throw new Skipped(reason);
  await preserveFields(check, [field], () =>
    writeAndVerifyField(check, field, value, 'after a write, in a block that reads only zeros'),
  ).catch((error) => Promise.reject(error instanceof RefusedError ? new Skipped(reason) : error));
}
