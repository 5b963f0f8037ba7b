import { at, stub } from '../../../tree/model/index.ts';
import { si570 } from './si570.ts';
import { qsfp } from './transceivers.ts';

/** Channel selection of the KCU1500's I2C switch, with one bit per downstream bus. */
export const I2C_BRANCHES = { 0: 'None', 2: 'QSFP1', 4: 'SI570', 8: 'Fan', 16: 'QSFP0', 32: 'EEPROM' } as const;

/** Defines the devices behind the I2C switch, each as one member of the bank that `selector` selects. */
export const defineSwitchedI2cDevices = (offset: number, selector: string) => ({
  QSFP: stub(offset + 0x400, 'The currently selected module. Use Qsfp[0] and Qsfp[1]', { hidden: true }),
  Qsfp: [16, 2].map((index) => at(offset + 0x400, qsfp, { bank: { selector, index } })),
  Si570: { ...at(offset + 0x800, si570, { bank: { selector, index: 4 }, config: false }), stub: true },
});
