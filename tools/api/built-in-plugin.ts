import type { LinkEntry, Registry } from '../../tree/registry/registry.ts';
import { BUILT_IN_BLOCKS } from './built-in-blocks.ts';

const BOARDS = {
  'encoder-kcu105': async () => (await import('../../devices/boards/encoder-kcu105/encoder-kcu105.ts')).encoderKcu105,
  'kcu1500-pgp4': async () => (await import('../../devices/boards/kcu1500-pgp4/kcu1500-pgp4.ts')).kcu1500Pgp4,
  'kcu1500-lcls2-pgp4': async () =>
    (await import('../../devices/boards/kcu1500-pgp4/kcu1500-lcls2-pgp4.ts')).kcu1500Lcls2Pgp4,
  'kcu1500-tdet': async () => (await import('../../devices/boards/kcu1500-tdet/kcu1500-tdet.ts')).kcu1500Tdet,
  xpm: async () => (await import('../../devices/boards/xpm/xpm.ts')).xpm,
  'xpm-atca': async () => (await import('../../devices/boards/xpm/xpm.ts')).xpmAtca,
  sim: async () => (await import('../../devices/rig/sim-board.ts')).simBoard,
};

export type BoardType = keyof typeof BOARDS;
export type BuiltInMap<T extends BoardType> = Awaited<ReturnType<(typeof BOARDS)[T]>>['map'];

const LINKS: Record<string, LinkEntry> = {
  pcie: {
    usage: 'pcie:/dev/datadev_0?lane=0',
    load: async () => (await import('../../tree/transport/pcie/pcie-link.ts')).openPcieLink,
  },
  serial: {
    usage: 'serial:/dev/ttyUSB0?baud=115200',
    load: async () => (await import('../../tree/transport/serial/serial-link.ts')).openSerialLink,
  },
  usb: { usage: 'usb:VID:PID', load: async () => (await import('../../tree/transport/usb/usb-link.ts')).openUsbLink },
  tcp: {
    usage: 'tcp://HOST:PORT',
    load: async () => (await import('../../tree/transport/tcp/tcp-link.ts')).openTcpStreamLink,
  },
  'tcp+mem': {
    usage: 'tcp+mem://HOST:PORT',
    load: async () => (await import('../../tree/transport/tcp/tcp-link.ts')).openTcpMemoryLink,
  },
  udp: {
    usage: 'udp://HOST:PORT',
    load: async () => (await import('../../tree/transport/udp/udp-link.ts')).openUdpLink,
  },
  replay: {
    usage: 'replay:FILE',
    load: async () => (await import('../../tree/transport/replay/replay-link.ts')).openReplayLink,
  },
  image: { usage: 'image:FILE', load: async () => (await import('../../tree/transport/image-link.ts')).openImageLink },
};

export const builtInPlugin = ({ boards, blocks, links }: Registry): void => {
  for (const [type, load] of Object.entries(BOARDS)) boards.register(type, { load });
  for (const [name, entry] of Object.entries(BUILT_IN_BLOCKS)) blocks.register(name, entry);
  for (const [scheme, entry] of Object.entries(LINKS)) links.register(scheme, entry);
};
