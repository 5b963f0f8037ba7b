// One board type may run several images, built for different cards or from different versions.
// The map depends on the image.
import { isDeepStrictEqual } from 'node:util';
import { runAsAuxiliaryAccess } from '../../../tree/access/trace.ts';
import { quoteString } from '../../../tree/base/text.ts';
import type { DeviceOptions } from '../../../tree/model/definition.ts';
import { type BoardDefinition, type DeviceDefinition, type Identity, variable } from '../../../tree/model/index.ts';
import { createIdentityCheck } from './identity.ts';

export interface Image {
  readonly name: string;
  readonly version: number;
}

type Peek = (address: number) => Promise<number | undefined>;

export interface VariantOptions<V, D extends DeviceDefinition> {
  readonly type: string;
  /** The path and the address of the board's AxiVersion. */
  readonly versionBlock: { readonly path: string; readonly address: number };
  /** The image that the map describes when the board cannot be read, and that the emulator runs by default. */
  readonly defaultImage: Image;
  /** Supported firmware versions. Any other version causes a warning. If undefined, every version is accepted. */
  readonly knownVersions?: readonly number[];
  /** The properties of an image on which the map depends, as JSON data. A blank name and version 0 mean the default. */
  readonly getVariant: (image: Image) => V;
  /** If false, the variant does not depend on the image name, so the name is not read. */
  readonly usesImageName?: boolean;
  readonly createMap: (variant: V) => D;
  /** Replaces `createMap` for a connected board whose map also depends on other registers. */
  readonly fitMap?: (variant: V, peek: Peek) => Promise<DeviceDefinition>;
}

export interface VariantBoard<D extends DeviceDefinition = DeviceDefinition> extends BoardDefinition<D> {
  /** The image that `map` describes. */
  readonly image: Image;
  readonly createImageMap: (image: Image) => D;
}

export const hasVariants = (definition: BoardDefinition): definition is VariantBoard => 'createImageMap' in definition;

/**
 * Returns device options that mark a block as unavailable for `reason`. Without a `reason`, the block is
 * available.
 */
export function markUnavailable(reason: string | false | undefined): DeviceOptions {
  return reason ? { unavailable: () => reason } : {};
}

const BUILD_STAMP_OFFSET = 0x800;
const MAX_NAME_WORDS = 16;
const VARIANT_NODE = 'MapVariant';

/** Returns the build stamp up to its colon, or an empty string if the stamp cannot be read. */
async function readImageName(peek: Peek, stampAddress: number): Promise<string> {
  const bytes = Buffer.alloc(4 * MAX_NAME_WORDS);
  for (let offset = 0; offset < bytes.length && !bytes.includes(':'); offset += 4) {
    const word = await runAsAuxiliaryAccess(() => peek(stampAddress + offset));
    if (!word) break;
    bytes.writeUInt32LE(word, offset);
  }
  return bytes.toString('latin1').split(/[:\0]/)[0].trim();
}

/** Stores the map's image variant in the tree, for comparison with the variant that the board reports. */
function addVariantNode<D extends DeviceDefinition>(map: D, variant: unknown): D {
  const node = variable('The image properties for which this map was selected', {
    type: 'string',
    hidden: true,
    config: false,
    get: () => JSON.stringify(variant),
  });
  return { ...map, nodes: { ...map.nodes, [VARIANT_NODE]: node } };
}

/** Returns the members of a board definition that depend on the firmware image. */
export function defineVariants<V, D extends DeviceDefinition>(
  options: VariantOptions<V, D>,
): Pick<VariantBoard<D>, 'type' | 'map' | 'fit' | 'identity' | 'image' | 'createImageMap'> {
  const { type, versionBlock, defaultImage, knownVersions, usesImageName = true, createMap, fitMap } = options;
  const getVariant = ({ name, version }: Image): V =>
    options.getVariant({ name: name || defaultImage.name, version: version || defaultImage.version });
  const createVariantMap = (variant: V): D => addVariantNode(createMap(variant), variant);
  const defaultVariant = getVariant(defaultImage);
  const map = createVariantMap(defaultVariant);

  async function fit(peek: Peek): Promise<DeviceDefinition> {
    const version = await runAsAuxiliaryAccess(() => peek(versionBlock.address));
    if (version === undefined) return map;
    const name = usesImageName ? await readImageName(peek, versionBlock.address + BUILD_STAMP_OFFSET) : '';
    const variant = getVariant({ name, version });
    if (fitMap) return addVariantNode(await fitMap(variant, peek), variant);
    return isDeepStrictEqual(variant, defaultVariant) ? map : createVariantMap(variant);
  }

  const base = createIdentityCheck(type, versionBlock.path, knownVersions);
  /**
   * Compares the board's variant with the map's. The board may have been unreachable when the map was selected, or
   * reprogrammed since.
   */
  function judge(mapVariant: string, stamp: string, version: number, upSeconds: number): Identity {
    const found = base.judge(stamp, version, upSeconds);
    if (found.wrongImage || JSON.stringify(getVariant({ name: found.image, version })) === mapVariant) return found;
    const wrongImage =
      `The board runs ${quoteString(found.image)} ${formatVersion(version)}, whose registers differ from the map that was ` +
      'selected when it was opened. Open it again.';
    return { ...found, wrongImage };
  }

  return {
    type,
    map,
    fit,
    identity: { ...base, inputs: [VARIANT_NODE, ...base.inputs], judge },
    image: defaultImage,
    createImageMap: (image) => createVariantMap(getVariant(image)),
  };
}

/** Formats a firmware version word as dotted decimal: 0x03100100 becomes `3.16.1`. */
export function formatVersion(version: number): string {
  const parts = [24, 16, 8, 0].map((shift) => (version >>> shift) & 0xff);
  return (parts[3] ? parts : parts.slice(0, 3)).join('.');
}
