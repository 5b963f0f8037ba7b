// The resources that a run of a rig depends on.
import type { ClaimTarget } from '../../../tree/access/claim.ts';
import { getDeclaredResources, getLocalBoard } from '../../../tree/access/index.ts';
import type { BoardHandle, Node } from '../../../tree/model/index.ts';
import { formatLaneResource } from '../../../tree/model/resources.ts';
import {
  formatDeadTimeRouteName,
  formatGroupResourceName,
  formatLinkResourceName,
} from '../../blocks/xpm/xpm-resources.ts';
import type { Detector } from '../detector.ts';
import type { Layout } from '../layout.ts';

/** Lane of the emulated card to which the emulated encoder is connected. */
const EMULATED_LANE = 0;

type Resources = Pick<ClaimTarget, 'exclusive' | 'shared'>;

export const getBoard = (root: Node, path: string): BoardHandle => getLocalBoard(root.node(path))!;

async function createTarget(root: Node, path: string, resources: Resources): Promise<ClaimTarget> {
  return { path, board: await getBoard(root, path).getKeys(), ...resources };
}

/** Returns the exclusive resources that the rig file determines: the XPM's groups, and each receiver's lane. */
export function listRigTargets(root: Node, { xpm, groups, receivers }: Layout): Promise<ClaimTarget[]> {
  return Promise.all([
    ...(xpm ? [createTarget(root, xpm, { exclusive: groups.map(({ group }) => formatGroupResourceName(group)) })] : []),
    ...receivers.map(({ path, lane }) => createTarget(root, path, { exclusive: [formatLaneResource(lane)] })),
  ]);
}

/** A `pcie:` link identifies its card, so the card need not be in the rig. */
async function listCardTargets(root: Node, { pgpCard }: Layout, { layout }: Detector): Promise<ClaimTarget[]> {
  const { cardLane, emulated, reach } = getBoard(root, layout.path);
  if (cardLane) {
    return [
      {
        path: layout.path,
        board: { keys: [cardLane.card], isHostWide: true },
        shared: [formatLaneResource(cardLane.lane)],
      },
    ];
  }
  if (!pgpCard || !emulated || reach !== 'srp') return [];
  return [await createTarget(root, pgpCard, { shared: [formatLaneResource(EMULATED_LANE)] })];
}

/** Returns the resources that depend on a receiver's wiring: its trigger buffer, PGP lane and XPM link. */
export async function listReceiverTargets(root: Node, layout: Layout, receiver: Detector): Promise<ClaimTarget[]> {
  const { path } = receiver.layout;
  const targets = [
    await createTarget(root, path, { shared: getDeclaredResources(receiver.buffer) }),
    ...(await listCardTargets(root, layout, receiver)),
  ];
  if (!layout.xpm) return targets;
  const link = await receiver.findPort(false);
  const routes = layout.groups.map((runGroup) => formatDeadTimeRouteName(link, runGroup.group));
  return [...targets, await createTarget(root, layout.xpm, { shared: [formatLinkResourceName(link), ...routes] })];
}
