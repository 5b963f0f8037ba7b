import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { wallClock } from '../../base/clock.ts';
import { asScampError } from '../../base/errors.ts';
import { compareDeviceNames } from '../sysfs.ts';
import { FIRMWARE_VERSION, MAX_LANES, hasPgp4Lanes, getLaneFault, getLaneStatusAddress } from './card-registers.ts';
import { Card } from './card.ts';
import { loadLibc } from './libc.ts';

export interface CardInfo {
  readonly device: string;
  readonly link: string;
  readonly image?: string;
  readonly firmwareVersion?: number;
  /** Indexes of the lanes whose link is up. Defined only for PGP4 images. */
  readonly lanesUp?: number[];
  /** The error message and troubleshooting hint, if reading the card failed. */
  readonly problem?: string;
}

/** Lists this host's datadev cards. It claims no destination and writes no register, so it is safe while a DAQ runs. */
export function listCards(deviceDirectory = '/dev'): Promise<CardInfo[]> {
  const names = readdirSync(deviceDirectory).filter((name) => /^datadev_[\da-f]+$/.test(name));
  names.sort(compareDeviceNames);
  return Promise.all(names.map((name) => describeCard(join(deviceDirectory, name))));
}

export async function describeCard(device: string): Promise<CardInfo> {
  const location = { device, link: `pcie:${device}` };
  let card: Card | undefined;
  try {
    card = await Card.open(await loadLibc(), device, wallClock);
    return { ...location, ...readIdentity(card) };
  } catch (error) {
    return { ...location, problem: asScampError(error).reason };
  } finally {
    await card?.close();
  }
}

function readIdentity(card: Card): Partial<CardInfo> {
  const identity = { image: card.imageName, firmwareVersion: card.read(FIRMWARE_VERSION, 1)[0] };
  if (!hasPgp4Lanes(card.imageName)) return identity;
  const lanes = Array.from({ length: MAX_LANES }, (_, lane) => lane);
  return {
    ...identity,
    lanesUp: lanes.filter((lane) => !getLaneFault(lane, card.read(getLaneStatusAddress(lane), 1)[0])),
  };
}
