// The PGP4, TDet and XPM images are built for several cards.
// Their application registers are identical; their peripherals differ.
import type { DeviceOptions } from '../../../tree/model/definition.ts';
import { type Image, markUnavailable } from '../version/image-variants.ts';

const OTHER_CARDS = ['C1100', 'AlveoU200', 'PgpCardG4'] as const;

export type CardModel = 'KCU1500' | (typeof OTHER_CARDS)[number];

/** Derives the card from the image name, as psdaq does: not every image reports PCIE_HW_TYPE_G. */
export function getCardModel({ name }: Image): CardModel {
  return OTHER_CARDS.find((card) => name.toLowerCase().includes(card.toLowerCase())) ?? 'KCU1500';
}

/** Returns device options that mark a device unavailable unless the card is a KCU1500, whose I2C bus is mapped. */
export function requireKcu1500I2c(card: CardModel): DeviceOptions {
  return markUnavailable(
    card !== 'KCU1500' &&
      `This card is a ${card}, whose I2C devices are not mapped${card === 'C1100' ? ', and which has no Si570' : ''}.`,
  );
}

/** Returns device options that mark the SYSMON unavailable on UltraScale+ cards, whose conversion constants differ. */
export function requireUltraScale(card: CardModel): DeviceOptions {
  return markUnavailable(
    (card === 'C1100' || card === 'AlveoU200') &&
      `This card is a ${card}, whose UltraScale+ SYSMON has conversion constants that are not mapped.`,
  );
}
