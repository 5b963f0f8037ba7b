import { type CardModel, requireKcu1500I2c, requireUltraScale } from '../blocks/pcie-core/card-model.ts';
import { cardPeripherals } from '../blocks/pcie-core/pcie-core.ts';

/** Creates the peripheral nodes of a PGP4 image. Peripherals that the card does not support are marked unavailable. */
export const createPeripherals = (card: CardModel): typeof cardPeripherals => ({
  ...cardPeripherals,
  Qsfp: cardPeripherals.Qsfp.map((module) => ({ ...module, ...requireKcu1500I2c(card) })),
  AxiSysMonUltraScale: { ...cardPeripherals.AxiSysMonUltraScale, ...requireUltraScale(card) },
});
