import { formatHexWord, quoteString } from '../../../tree/base/text.ts';
import type { BoardDefinition, Identity } from '../../../tree/model/index.ts';
import { EMULATOR, parseBuildStamp } from './build-stamp.ts';

/** The board type for each image name pattern. The first match applies. */
const IMAGES: readonly (readonly [RegExp, string])[] = [
  [/^HighRateEncoder/i, 'encoder-kcu105'],
  [/^Lcls2.*Pgp4/i, 'kcu1500-lcls2-pgp4'],
  [/^Xilinx.*Pgp4/i, 'kcu1500-pgp4'],
  [/^DrpTDet/i, 'kcu1500-tdet'],
  [/^xpm.*(Kcu1500|C1100)/i, 'xpm'],
  [/^(xpm|xtpg)/i, 'xpm-atca'],
  [/^ScampSim/, 'sim'],
];

export const getBoardType = (image: string): string | undefined => IMAGES.find(([pattern]) => pattern.test(image))?.[1];

/**
 * Base DeviceDna of an emulated board ("emu" in ASCII). The emulator adds the firmware version and, under `scamp sim`, an instance id in bits 95:64.
 */
export const EMULATED_DNA = 0xe3_0000_0000n;

/**
 * Returns true if the DeviceDna identifies one board.
 * It reads 0 in an image without the DNA primitive, and all ones on an unresponsive card.
 */
export const isUniqueDna = (dna: bigint): boolean =>
  dna !== 0n && dna !== 2n ** 128n - 1n && dna >> 32n !== EMULATED_DNA >> 32n;

/** The fields of the version block that an identity check reads. */
export const IDENTITY_FIELDS = ['BuildStamp', 'FpgaVersion', 'UpTimeCnt', 'DeviceDna'];

/**
 * Identifies a board of `type` from the version block at `path`. If `expectedVersion` is a list, its first entry is
 * the version of the map. If `type` is undefined, every image matches. `imagePrefix` identifies the images of a board
 * that is not built in.
 */
export function createIdentityCheck(
  type: string | undefined,
  path: string,
  expectedVersion?: number | readonly number[],
  imagePrefix?: string,
) {
  const knownVersions = expectedVersion === undefined ? undefined : [expectedVersion].flat();
  const judge = (stamp: string, version: number, upSeconds: number): Identity => {
    const image = stamp.split(':')[0].trim();
    const found = { image, version, upSeconds, emulated: parseBuildStamp(stamp)?.BuildServer === EMULATOR };
    if (type === undefined) return found;
    if (!image) return { ...found, doubt: `The board reports no image name, so it may not be a ${type}.` };
    const detectedType = imagePrefix && image.startsWith(imagePrefix) ? type : getBoardType(image);
    if (detectedType !== type) {
      const hint = detectedType ? ` Use --board ${detectedType}.` : '';
      return {
        ...found,
        wrongImage: `The board runs ${quoteString(image)}, which does not match the ${type} map.${hint}`,
      };
    }
    if (!knownVersions || knownVersions.includes(version)) return found;
    return {
      ...found,
      doubt: `The firmware is version ${formatHexWord(version)}; the map describes version ${formatHexWord(knownVersions[0])}.`,
    };
  };
  return {
    inputs: ['BuildStamp', 'FpgaVersion', 'UpTimeCnt'].map((name) => `${path}.${name}`),
    judge,
    uptime: `${path}.UpTimeCnt`,
    serialNumber: { path: `${path}.DeviceDna`, isUnique: isUniqueDna },
  } satisfies BoardDefinition['identity'];
}
