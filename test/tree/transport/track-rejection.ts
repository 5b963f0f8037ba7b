import type { ScampError } from '../../../tree/base/errors.ts';

/** Records the rejection of `promise`, so that a test can check it at a chosen virtual time. */
export function trackRejection(promise: Promise<unknown>): { error?: ScampError } {
  const result: { error?: ScampError } = {};
  promise.catch((error) => (result.error = error));
  return result;
}
