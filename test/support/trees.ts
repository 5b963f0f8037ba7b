import { open } from 'scamp';

/** Opens a tree that closes with the test. */
export async function openTree(t, options) {
  const root = await open(options);
  t.after(() => root.close().catch(() => {}));
  return root;
}

export const readValues = async (node, paths) =>
  Object.fromEntries((await node.readAll(paths)).map((reading) => [reading.node.path, reading.value]));

/** Returns the rejection reason of `promise`. */
export const captureError = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a rejection, but the promise resolved to ${value}.`)),
    (error) => error,
  );
