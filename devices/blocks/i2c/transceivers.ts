// Optical modules (SFF-8472 and SFF-8636), limited to their diagnostics. Each module byte occupies one bus word.
import { BusError, UnavailableError } from '../../../tree/base/errors.ts';
import {
  type DeviceDefinition,
  type Members,
  at,
  RO,
  bool,
  derived,
  device,
  times,
  uint,
  variable,
} from '../../../tree/model/index.ts';

const defineBytes = (first: number, length: number, description: string) =>
  uint(4 * first, description, { ...RO, bits: 8, length, stride: 32, hidden: true });
const readUint16 = (raw: readonly number[], offset: number): number => (raw[offset] << 8) | raw[offset + 1];

/** Over PCIe, each byte of an empty cage reads as the I2C master's failure code (1 to 4), without a bus error. */
function createModuleBuilders(identifiers: readonly number[], statusByte: number) {
  const defineMeasurement = (description: string, input: string, units: string, convert: (raw: number[]) => number) =>
    derived(
      description,
      ['Identifier', 'Data_Not_Ready', input],
      (identifier: number, isNotReady: boolean, raw: number[]) => {
        if (!identifiers.includes(identifier)) throw new UnavailableError('No module responds in this cage.');
        if (isNotReady) throw new UnavailableError('The module has no valid measurements yet: Data_Not_Ready is set.');
        return convert(raw);
      },
      { units, format: '.3f' },
    );
  return {
    identification: {
      Present: variable('A module is present in the cage', {
        type: 'bool',
        get: ({ get }) =>
          get<number>('Identifier').then(
            (identifier) => identifiers.includes(identifier),
            (error) => (error instanceof BusError ? false : Promise.reject(error)),
          ),
      }),
      Identifier: uint(0, 'Module type: 0x3 is SFP, 0xd QSFP+ and 0x11 QSFP28', { ...RO, bits: 8 }),
      Data_Not_Ready: bool(4 * statusByte, 'The measurements are not valid yet', { ...RO, hidden: true }),
    },
    defineTemperature: (input: string) =>
      defineMeasurement('Temperature of the module', input, 'degC', (raw) => ((readUint16(raw, 0) << 16) >> 16) / 256),
    /** Optical power in dBm, from a raw value in units of 0.1 µW. A raw 0 is clamped to one unit (-40 dBm). */
    definePower: (description: string, input: string, offset: number) =>
      defineMeasurement(
        description,
        input,
        'dBm',
        (raw) => 10 * Math.log10(Math.max(readUint16(raw, offset), 1) * 1e-4),
      ),
  };
}

/** I2C access is slow, and fails if a cage is empty, so bulk reads skip the module. */
const defineModule = <N extends Members>(description: string, nodes: N): DeviceDefinition<N> => ({
  ...device(description, nodes, { indirect: true, config: false }),
  stub: true,
});

const sfpBuilders = createModuleBuilders([0x03, 0x0b], 256 + 110);
const qsfpBuilders = createModuleBuilders([0x0c, 0x0d, 0x11], 2);

// oxlint-disable-next-line no-restricted-imports -- Only the emulator loads the model.
const loadModels = () => import('./i2c.model.ts');

const sfpRegisters = defineModule('An SFP module', {
  ...sfpBuilders.identification,
  Diagnostics: defineBytes(256 + 96, 10, 'Raw measurements'),
  Temperature: sfpBuilders.defineTemperature('Diagnostics'),
  TxPower: sfpBuilders.definePower('Transmit power', 'Diagnostics', 6),
  RxPower: sfpBuilders.definePower('Receive power', 'Diagnostics', 8),
});

const qsfpRegisters = defineModule('A QSFP module', {
  ...qsfpBuilders.identification,
  TemperatureRaw: defineBytes(22, 2, 'Raw temperature'),
  Temperature: qsfpBuilders.defineTemperature('TemperatureRaw'),
  RxPwrRaw: defineBytes(34, 8, 'Raw receive power'),
  RxPower: times(4, (lane) => qsfpBuilders.definePower(`Receive power on lane ${lane}`, 'RxPwrRaw', 2 * lane)),
  TxPwrRaw: defineBytes(50, 8, 'Raw transmit power'),
  TxPower: times(4, (lane) => qsfpBuilders.definePower(`Transmit power on lane ${lane}`, 'TxPwrRaw', 2 * lane)),
});

export const sfp = at(0, sfpRegisters, {
  loadStandaloneModel: async () => (await loadModels()).modelStandaloneSfp,
});
export const qsfp = at(0, qsfpRegisters, {
  loadStandaloneModel: async () => (await loadModels()).modelStandaloneQsfp,
});
