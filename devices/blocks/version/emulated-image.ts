import { InputError } from '../../../tree/base/errors.ts';
import { quoteString } from '../../../tree/base/text.ts';
import type { BoardDefinition } from '../../../tree/model/index.ts';
import { parseIntegerOption, parseLinkUrl } from '../../../tree/transport/link-url.ts';
import { getBoardType } from './identity.ts';
import { type VariantBoard, hasVariants } from './image-variants.ts';

/**
 * Returns the board definition that emulates the image selected by a URL such as `sim:?image=NAME&version=0x03100100`.
 */
export function selectEmulatedImage(definition: BoardDefinition, url: string): VariantBoard {
  const link = parseLinkUrl(url, ['image', 'version']);
  if (link.target) throw new InputError(`A sim link must be sim: or sim:?OPTIONS; received ${quoteString(url)}.`);
  if (!hasVariants(definition)) {
    throw new InputError(`The emulated ${definition.type} has one image, so its link takes no options.`);
  }
  const name = link.options.get('image') ?? definition.image.name;
  if (!/^\w{1,64}$/.test(name) || getBoardType(name) !== definition.type) {
    throw new InputError(
      `image must name a target of ${definition.type}, such as ${definition.image.name}; received ${quoteString(name)}.`,
    );
  }
  const image = { name, version: parseIntegerOption(link, 'version', 1, 0xffff_ffff) ?? definition.image.version };
  return { ...definition, image, map: definition.createImageMap(image) };
}
