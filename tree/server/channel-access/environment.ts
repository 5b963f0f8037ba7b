// EPICS's environment variables. Unlike an IOC, the server binds to loopback unless an interface is configured.
import { networkInterfaces } from 'node:os';
import { InputError } from '../../base/errors.ts';
import { quoteString } from '../../base/text.ts';
import type { Address } from '../../transport/socket/reconnecting-connection.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

function parseNumber(env: Environment, names: readonly string[], defaultValue: number): number {
  const name = names.find((candidate) => env[candidate]?.trim());
  const number = name ? Number(env[name]) : defaultValue;
  if (number > 0 && number <= 0xffff) return number;
  throw new InputError(`${name} must be a number from 1 to 65535; received ${quoteString(env[name!]!)}.`);
}

function parseAddresses(env: Environment, name: string, defaultPort: number): Address[] {
  return (env[name] ?? '')
    .split(/\s+/)
    .filter(Boolean)
    .map((text) => {
      const [, host, port = defaultPort] = /^([\w.-]+)(?::(\d{1,5}))?$/.exec(text) ?? [];
      if (!host || Number(port) < 1 || Number(port) > 0xffff)
        throw new InputError(
          `${name} must list HOST or HOST:PORT entries with ports from 1 to 65535; received ${quoteString(text)}.`,
        );
      return { host, port: Number(port) };
    });
}

/** Returns the broadcast address of the interface at `host`, or of all interfaces for 0.0.0.0. Loopback is excluded. */
export function getBroadcastAddresses(host: string): string[] {
  const allInterfaces = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  const selectedInterfaces = allInterfaces.filter(
    ({ family, internal, address }) => family === 'IPv4' && !internal && (host === '0.0.0.0' || host === address),
  );
  return selectedInterfaces.map(({ address, netmask }) =>
    address
      .split('.')
      .map((byte, index) => Number(byte) | (255 - Number(netmask.split('.')[index])))
      .join('.'),
  );
}

const isEnabled = (text: string | undefined): boolean => text?.trim().toLowerCase() !== 'no';

export interface ServerSettings {
  readonly port: number;
  readonly interfaces: readonly string[];
  readonly beacons: readonly Address[];
  readonly beaconPeriodMs: number;
  readonly ignored: readonly string[];
}

export function parseServerSettings(env: Environment): ServerSettings {
  const port = parseNumber(env, ['EPICS_CAS_SERVER_PORT', 'EPICS_CA_SERVER_PORT'], 5064);
  const beaconPort = parseNumber(env, ['EPICS_CAS_BEACON_PORT', 'EPICS_CA_REPEATER_PORT'], 5065);
  const configured = parseAddresses(env, 'EPICS_CAS_INTF_ADDR_LIST', port).map(({ host }) => host);
  const interfaces = configured.length > 0 ? configured : ['127.0.0.1'];
  const isAuto = isEnabled(env.EPICS_CAS_AUTO_BEACON_ADDR_LIST ?? env.EPICS_CA_AUTO_ADDR_LIST);
  const automatic = isAuto
    ? interfaces.flatMap((host) => (host.startsWith('127.') ? host : getBroadcastAddresses(host)))
    : [];
  return {
    port,
    interfaces,
    beacons: [
      ...parseAddresses(env, 'EPICS_CAS_BEACON_ADDR_LIST', beaconPort),
      ...automatic.map((host) => ({ host, port: beaconPort })),
    ],
    beaconPeriodMs: 1000 * parseNumber(env, ['EPICS_CAS_BEACON_PERIOD', 'EPICS_CA_BEACON_PERIOD'], 15),
    ignored: parseAddresses(env, 'EPICS_CAS_IGNORE_ADDR_LIST', port).map(({ host }) => host),
  };
}

export interface ClientSettings {
  /** Addresses that receive name searches over UDP. */
  readonly searchAddresses: readonly Address[];
  /** Addresses of the name servers that receive searches over TCP. */
  readonly nameServers: readonly Address[];
}

export function parseClientSettings(env: Environment): ClientSettings {
  const port = parseNumber(env, ['EPICS_CA_SERVER_PORT'], 5064);
  const automatic = isEnabled(env.EPICS_CA_AUTO_ADDR_LIST) ? ['127.0.0.1', ...getBroadcastAddresses('0.0.0.0')] : [];
  return {
    searchAddresses: [...parseAddresses(env, 'EPICS_CA_ADDR_LIST', port), ...automatic.map((host) => ({ host, port }))],
    nameServers: parseAddresses(env, 'EPICS_CA_NAME_SERVERS', port),
  };
}
