import { isIPv4 } from 'node:net';
import { InputError } from '../../tree/base/errors.ts';
import { quoteString } from '../../tree/base/text.ts';
import { FCOM_PORT } from '../../tree/protocol/fcom.ts';

export interface FcomAddress {
  readonly port: number;
  readonly isMulticast: boolean;
  /** Returns the unicast host, or the multicast prefix with `gid` in its low 11 bits. */
  getHost(gid: number): string;
}

/** Parses `HOST[:PORT]`, where HOST is an IPv4 address or `localhost`. */
export function parseFcomAddress(text: string): FcomAddress {
  const [, name, port = FCOM_PORT] = /^([^:]*)(?::(\d{1,5}))?$/.exec(text.trim()) ?? [];
  const host = name === 'localhost' ? '127.0.0.1' : name;
  if (!isIPv4(host) || Number(port) > 0xffff)
    throw new InputError(`${quoteString(text)} is not an IPv4 address with a port, such as 127.0.0.1:${FCOM_PORT}.`);
  const octets = host.split('.').map(Number);
  const isMulticast = octets[0] >> 4 === 0xe;
  if (isMulticast && (octets[2] & 7 || octets[3]))
    throw new InputError(`${host} cannot be a multicast prefix: its low 11 bits must be 0.`);
  return {
    port: Number(port),
    isMulticast,
    getHost: (gid) => (isMulticast ? `${octets[0]}.${octets[1]}.${octets[2] | (gid >> 8)}.${gid & 0xff}` : host),
  };
}
