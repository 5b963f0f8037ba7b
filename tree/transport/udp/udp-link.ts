import { InputError, UnavailableError } from '../../base/errors.ts';
import type { PacketizerVersion } from '../../protocol/packetizer.ts';
import { parseHostAndPort, parseIntegerOption, parseLinkUrl } from '../link-url.ts';
import type { LinkOpener, Stream } from '../link.ts';
import { OpenStreams } from '../socket/open-streams.ts';
import { RELOAD_FPGA, type SrpHints } from '../srp/srp-hints.ts';
import { SrpBus } from '../srp/srp-bus.ts';
import { DATAGRAM_LANE, DATAGRAM_PORT_OFFSET, openDatagramStream } from './datagram-stream.ts';
import { RssiClient } from './rssi-client.ts';

const RSSI_HINTS: SrpHints = {
  noReply:
    "Check that the firmware serves SRPv3 on this UDP port, and that the link's `packetizer` and `dest` match it.",
  corruptReply: "Check that the link's `packetizer` matches the firmware, and the network's MTU.",
  firmwareReset: RELOAD_FPGA,
};

/**
 * `udp://HOST:PORT?packetizer=1&dest=0&streamPort=PORT+1`. The defaults are the ATCA XPM's, which has its registers on
 * port 8193 and its streams on 8194.
 */
export const openUdpLink: LinkOpener = async (text, options) => {
  const url = parseLinkUrl(text, ['packetizer', 'dest', 'streamPort']);
  const { host, port } = parseHostAndPort(url);
  const version = (parseIntegerOption(url, 'packetizer', 1, 2) ?? 1) as PacketizerVersion;
  const registerDest = parseIntegerOption(url, 'dest', 0, 0xff) ?? 0;
  const streamPort = parseIntegerOption(url, 'streamPort', 1, 0xffff) ?? port + 1;

  const streams = new OpenStreams();
  const { connections = new Map<string, object>() } = options;
  const getClient = (clientPort: number): RssiClient =>
    connections.getOrInsertComputed(
      `rssi ${host} ${clientPort}`,
      () => new RssiClient({ host, port: clientPort, version }, options),
    ) as RssiClient;
  const registerClient = getClient(port);
  const openDestination = (client: RssiClient, clientPort: number, dest: number): Promise<Stream> =>
    streams.open(`Port ${clientPort}, destination ${dest}`, (onClose) => client.openStream(dest, onClose));

  const registers = await openDestination(registerClient, port, registerDest);
  const bus = new SrpBus(registers, {
    ...options,
    hints: RSSI_HINTS,
    onUnresponsive: () => registerClient.abortStalledConnection(),
  });
  return {
    bus,
    status: registers.status,
    async openStream(channel, lane = 0) {
      if (lane === DATAGRAM_LANE) {
        const address = { host, port: port + DATAGRAM_PORT_OFFSET };
        return streams.open(`Port ${address.port}`, (onClose) => openDatagramStream(address, onClose));
      }
      if (lane !== 0) throw new UnavailableError(`A udp link has no lanes; received lane ${lane}.`);
      if ((channel & 0xff) !== channel)
        throw new InputError(`A udp link's channels are 0 to 255; received ${channel}.`);
      if (streamPort > 0xffff)
        throw new InputError('The default streamPort, 65536, is out of range. Specify the link option streamPort.');
      return openDestination(getClient(streamPort), streamPort, channel);
    },
    close() {
      bus.close();
      return streams.close();
    },
  };
};
