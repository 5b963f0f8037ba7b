// Attaches the models of blocks and proxies to an emulated board that has no model of its own.
import type { Block } from '../../tree/emulation/block.ts';
import type { EmulatedBoard } from '../../tree/emulation/emulated-board.ts';
import { getAxiLiteProxyOffset } from '../../tree/model/axi-lite-proxy.ts';
import { type DeviceDefinition, forEachMember } from '../../tree/model/definition.ts';

/** The devices behind one proxy, which is at `offset` from `parent`. */
interface ProxiedDevices {
  readonly parent: Block;
  readonly offset: number;
  readonly devices: DeviceDefinition[];
}

/** Lists `block` and its descendants on the same bus, and adds the devices behind a proxy to `proxies`, by its address. */
function listBlocks(block: Block, proxies: Map<number, ProxiedDevices>, blocks: Block[] = []): Block[] {
  blocks.push(block);
  forEachMember(block.definition, (name, member) => {
    if (member.kind !== 'device' || member.link) return;
    if (!member.via) return void listBlocks(block.getBlock(name), proxies, blocks);
    const offset = getAxiLiteProxyOffset(member.via);
    if (offset !== undefined)
      proxies.getOrInsert(block.address + offset, { parent: block, offset, devices: [] }).devices.push(member);
  });
  return blocks;
}

export async function attachStandaloneModels(board: EmulatedBoard, roots = [board.getBlock()]): Promise<void> {
  const proxies = new Map<number, ProxiedDevices>();
  for (const block of roots.flatMap((root) => listBlocks(root, proxies))) {
    const { loadStandaloneModel } = block.definition;
    if (loadStandaloneModel) (await loadStandaloneModel())(block, board);
  }
  for (const { parent, offset, devices } of proxies.values()) {
    const { modelProxy } = await import('../blocks/i2c/i2c.model.ts');
    await attachStandaloneModels(board, modelProxy(parent, devices, offset));
  }
}
