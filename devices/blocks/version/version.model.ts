import type { Block } from '../../../tree/emulation/block.ts';
import type { EmulatedBoard } from '../../../tree/emulation/emulated-board.ts';
import { RunningCount } from '../../../tree/emulation/running-count.ts';
import { formatEmulatedBuildStamp } from './build-stamp.ts';
import { EMULATED_DNA } from './identity.ts';
import { type Image, hasVariants } from './image-variants.ts';

/** Returns the firmware image that a board definition with variants specifies. */
export function getEmulatedImage({ definition }: EmulatedBoard): Image {
  if (!hasVariants(definition)) throw new TypeError(`The definition of ${definition.type} names no image.`);
  return definition.image;
}

export function modelVersion(board: EmulatedBoard, block: Block, { name, version }: Image, initialUpSeconds = 0): void {
  const upSeconds = new RunningCount(board.clock, 1);
  block.setValueProvider('UpTimeCnt', upSeconds.read);
  block.onFire('FpgaReload', () => board.restart());
  block.onPowerUp(() => {
    upSeconds.set(0);
    block.put('FpgaVersion', version);
    block.put('BuildStamp', formatEmulatedBuildStamp(name));
    block.put('DeviceDna', (BigInt(board.instanceId) << 64n) + EMULATED_DNA + BigInt(version));
  });
  upSeconds.set(initialUpSeconds);
}

/** Models the version block of a user's board, whose emulated image has the name of the map's root and version 1. */
export const modelStandaloneVersion = (block: Block, board: EmulatedBoard): void =>
  modelVersion(board, block, { name: board.definition.rootName, version: 1 });
