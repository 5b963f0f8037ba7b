import type { Block } from '../../../tree/emulation/block.ts';
import { CELSIUS_INTERNAL_REFERENCE as CELSIUS, SUPPLY, encodeUnsigned } from './transfer-functions.ts';

const SUPPLIES = { VccInt: 0.95, VccAux: 1.8, VccBram: 0.95 };

export class SystemMonitorModel {
  celsius = 46.5;

  constructor(block: Block) {
    block.setValueProvider('RawTemperature', () => encodeUnsigned(CELSIUS, this.celsius));
    block.setValueProvider('RawMaxTemperature', () => encodeUnsigned(CELSIUS, this.celsius + 1));
    block.onPowerUp(() => {
      block.put('Ref', true);
      block.put('OTAutomaticShutdown', 3);
      block.put('OTUpperThresholdRaw', encodeUnsigned(CELSIUS, 125));
      block.put('OTLowerThresholdRaw', encodeUnsigned(CELSIUS, 70));
      block.put('RawMinTemperature', encodeUnsigned(CELSIUS, 30));
      for (const [name, volts] of Object.entries(SUPPLIES)) {
        for (const kind of ['', 'Max', 'Min']) block.put(`Raw${kind}${name}`, encodeUnsigned(SUPPLY, volts));
      }
    });
  }
}
