import type { Test } from 'tap';
import { buildTree } from '../../tree/access/index.ts';
import { VirtualClock } from '../../tree/emulation/virtual-clock.ts';
import type { Members } from '../../tree/model/definition.ts';
import { device } from '../../tree/model/devices.ts';
import type { Node } from '../../tree/model/node.ts';

/** A tree with no board, which is closed when the test ends. */
export async function createSoftwareTree(t: Test, nodes: Members, clock = new VirtualClock()): Promise<Node> {
  const root = await buildTree('Root', device('', nodes), clock);
  t.teardown(() => root.close());
  return root;
}
