import { open } from '../../tools/api/open.ts';
import { createMemoryLink } from './memory.ts';

/** Makes the AxiVersion at `address` of a memory link report an image. */
export function setImage(link, address: number, name: string, version: number) {
  const stamp = Buffer.alloc(256);
  stamp.write(`${name}: Vivado v2025.1, host, Built today by user`);
  for (let offset = 0; offset < stamp.length; offset += 4) {
    link.words.set(address + 0x800 + offset, stamp.readUInt32LE(offset));
  }
  link.words.set(address, version);
}

/** Opens a PCIe card whose registers are plain memory, apart from its image's name and version. */
export async function openCardImage(t, board: string, name: string, version: number) {
  const link = createMemoryLink();
  setImage(link, 0x2_0000, name, version);
  const root = await open({ board, link, exclusive: true });
  t.after(() => root.close());
  return { root, link };
}
