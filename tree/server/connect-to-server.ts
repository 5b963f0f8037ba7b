import { InputError } from '../base/errors.ts';
import type { Node } from '../model/node.ts';
import { getScheme } from '../transport/link-url.ts';
import type { ConnectOptions } from './rpc/connection.ts';

export interface ServerOptions extends ConnectOptions {
  readonly lazy?: boolean;
}

/** Returns the root of a `scamp serve` or, for a `rogue:` URL, of a Rogue application. Only its client is imported. */
export async function connectToServer(options: ServerOptions, name?: string, parent?: Node): Promise<Node> {
  const { url, timeoutMs, readOnly, keepGoing, lazy, serverKey } = options;
  if (getScheme(url) !== 'rogue') return (await import('./rpc/client.ts')).connect(options, name, parent);
  if (serverKey)
    throw new InputError(`${url} cannot use a server key, because Rogue's protocol has no authentication.`);
  const { connectToRogue } = await import('./rogue/client/client.ts');
  return connectToRogue({ url, timeoutMs, readOnly, keepGoing, lazy }, name, parent);
}
