import { open } from '../../tools/api/open.ts';

/** Opens an emulated board from the source modules, and closes it when the test ends. */
export async function openSourceBoard(t, board, options = {}) {
  const root = await open({ board, sim: true, ...options });
  t.teardown(() => root.close());
  return root;
}
