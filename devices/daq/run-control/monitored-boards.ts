import type { BoardHandle, Context, Node } from '../../../tree/model/index.ts';
import type { Layout } from '../layout.ts';
import type { MonitoredBoard } from './board-monitor.ts';
import type { Hardware } from './transitions.ts';

/** Returns the device file of a link URL, or undefined if it has none. */
const getDeviceFile = ({ url }: BoardHandle): string | undefined => /^pcie:([^?]*)/i.exec(url)?.[1];

/** Whether the frames of a receiver may pass through `card`. Only a PCIe link identifies its card. */
export function canCarryFrames(card: BoardHandle, receiver: BoardHandle): boolean {
  return card.reach === 'card' && receiver.reach === 'srp' && getDeviceFile(card) === getDeviceFile(receiver);
}

/** Returns the boards that a run depends on: the XPM, the cards that carry the receivers' frames, and the receivers. */
export async function listMonitoredBoards(
  context: Context,
  layout: Layout,
  hardware: Hardware,
): Promise<MonitoredBoard[]> {
  const root = context.device.parent!;
  const { master, plan, receivers } = hardware;
  const getHandle = (path: string): BoardHandle | undefined => context.boardOf(root.node(path));
  const getUptime = (path: string): Node<number> | undefined => getHandle(path)?.uptime;
  const cards: MonitoredBoard[] = [];
  for (const path of layout.boards) {
    const card = getHandle(path);
    if (!card?.uptime || path === layout.xpm || layout.receivers.some((receiver) => receiver.path === path)) continue;
    if (!layout.receivers.some((receiver) => canCarryFrames(card, getHandle(receiver.path)!))) continue;
    // Run control does not use the card's registers, so a run may begin without access to them.
    const [{ error }] = await root.tree.read([card.uptime]);
    if (!error) cards.push({ name: path, uptime: card.uptime });
  }
  const { xpm } = layout;
  return [
    ...(xpm ? [{ name: xpm, uptime: getUptime(xpm), hasSettings: () => master.isAllocated(plan) }] : []),
    ...cards,
    ...receivers.map((receiver) => ({
      name: receiver.layout.name,
      uptime: getUptime(receiver.layout.path),
      hasSettings: () => receiver.hasLinkId(),
    })),
  ];
}
