import type { Command } from 'commander';
import { getBoardType } from '../../../devices/blocks/version/identity.ts';
import { asScampError } from '../../../tree/base/errors.ts';
import { formatHexWord } from '../../../tree/base/text.ts';
import { listCards } from '../../../tree/transport/pcie/list-cards.ts';
import { listSerialPorts } from '../../../tree/transport/serial/serial-ports.ts';
import { listUsbBridges, formatUsbLinkUrl } from '../../../tree/transport/usb/usb-devices.ts';
import { open } from '../../api/open.ts';
import { print, printJson, formatTable } from '../output.ts';

interface Endpoint {
  readonly kind: 'card' | 'lane' | 'serial' | 'usb';
  readonly link: string;
  readonly board?: string;
  readonly what: string;
}

/** Reads a board's identity with the encoder's map, since every surf board has its version block at address 0. */
async function probeBoard(link: string): Promise<Pick<Endpoint, 'board' | 'what'>> {
  try {
    const root = await open({ board: 'encoder-kcu105', link, readOnly: true, retries: 0 });
    const [{ identity, findings }] = await root.boards().finally(() => root.close());
    if (!identity) return { what: findings[0].message };
    return {
      board: getBoardType(identity.image),
      what: `${identity.image} ${formatHexWord(identity.version as number)}`,
    };
  } catch (error) {
    return { what: asScampError(error).reason };
  }
}

async function discoverCards(deviceDirectory: string, shouldProbe: boolean): Promise<Endpoint[]> {
  const endpoints: Endpoint[] = [];
  for (const { link, image = '', firmwareVersion = 0, lanesUp = [], problem } of await listCards(deviceDirectory)) {
    endpoints.push({
      kind: 'card',
      link,
      board: getBoardType(image),
      what: problem ?? `${image} ${formatHexWord(firmwareVersion)}`,
    });
    for (const lane of lanesUp.map((index) => `${link}?lane=${index}`)) {
      endpoints.push({
        kind: 'lane',
        link: lane,
        ...(shouldProbe ? await probeBoard(lane) : { what: 'its PGP link is up' }),
      });
    }
  }
  return endpoints;
}

function discoverPorts(): Endpoint[] {
  const bridges = listUsbBridges();
  return [
    ...listSerialPorts().map(({ path, stablePath, driver }): Endpoint => ({
      kind: 'serial',
      link: `serial:${stablePath ?? path}?baud=115200`,
      what: `${path} ${driver ?? ''}`.trim(),
    })),
    ...bridges.flatMap((device) =>
      device.bridge.rates.map((_, index): Endpoint => ({
        kind: 'usb',
        link: formatUsbLinkUrl(device, bridges, index),
        what: device.bridge.name,
      })),
    ),
  ];
}

export function defineCommand(command: Command): void {
  command
    .description('List cards, lanes, serial ports and USB bridges, each with its --link. Nothing is written')
    .option('--probe', "identify the board on each lane; this briefly opens the lane's VC 0")
    .option('--devices <directory>', 'the directory of the datadev device files', '/dev')
    .option('--json', 'print JSON')
    .action(async (options: { probe?: boolean; devices: string; json?: boolean }) => {
      const endpoints = [...(await discoverCards(options.devices, options.probe === true)), ...discoverPorts()];
      if (options.json) return printJson(endpoints);
      const rows = endpoints.map(({ kind, link, board, what }) => [
        kind,
        `${board ? `--board ${board} ` : ''}--link '${link}'`,
        what,
      ]);
      return print(rows.length > 0 ? formatTable(rows) : 'No datadev card, serial port or known USB bridge was found.');
    });
}
