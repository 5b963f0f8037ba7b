import { InputError } from '../../tree/base/errors.ts';
import { quoteString } from '../../tree/base/text.ts';
import { getScheme } from '../../tree/transport/link-url.ts';
import type { Link, LinkOptions } from '../../tree/transport/link.ts';
import { registry as builtInRegistry } from './registry.ts';

export const DEFAULT_LINK = 'pcie:/dev/datadev_0';

export async function openLink(url: string, options: LinkOptions, registry = builtInRegistry): Promise<Link> {
  const entry = registry.links.findEntry(getScheme(url));
  if (entry) return (await entry.load())(url, options);
  const usages = registry.links.listEntries().map(({ usage }) => usage);
  throw new InputError(`Invalid link URL ${quoteString(url)}. Use ${usages.join(', ')} or sim:.`);
}
