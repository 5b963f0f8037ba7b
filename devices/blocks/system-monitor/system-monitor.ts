import { RO, bool, check, derived, device, times, uint } from '../../../tree/model/index.ts';
import { temperatureLimits } from './temperature-limits.ts';
import {
  ANALOG_INPUT,
  SUPPLY,
  decodeGain,
  decodeOffset,
  decodeSigned,
  decodeUnsigned,
  getCelsiusScale,
} from './transfer-functions.ts';

export const MAX_CELSIUS = 85;

interface Conversion {
  readonly units: string;
  readonly extraInputs?: readonly string[];
  readonly decode: (code: number, ...extraInputs: never[]) => number;
}

const CELSIUS: Conversion = {
  units: 'degC',
  extraInputs: ['Ref'],
  decode: (code, isReferenceInternal: boolean) => decodeUnsigned(getCelsiusScale(isReferenceInternal), code),
};
const SUPPLY_VOLTS: Conversion = { units: 'V', decode: (code) => decodeUnsigned(SUPPLY, code) };
const INPUT_VOLTS: Conversion = { units: 'V', decode: (code) => decodeUnsigned(ANALOG_INPUT, code) };
const SIGNED_VOLTS: Conversion = { units: 'V', decode: (code) => decodeSigned(SUPPLY, code) };
const SUPPLY_OFFSET: Conversion = { units: 'V', decode: (code) => decodeOffset(SUPPLY, code) };
const ADC_OFFSET: Conversion = { units: 'V', decode: (code) => decodeOffset(ANALOG_INPUT, code) };

const HIDDEN = { hidden: true } as const;
const STATUS = { ...RO, hidden: true } as const;

const defineCode = (offset: number, description: string) =>
  uint(offset, `${description}, in ADC steps`, { ...STATUS, bit: 4, bits: 12 });
const defineValue = (name: string, description: string, conversion: Conversion, hidden: boolean) =>
  derived(description, [`Raw${name}`, ...(conversion.extraInputs ?? [])], conversion.decode, {
    units: conversion.units,
    format: '.3f',
    hidden,
  });
const defineFlag = (offset: number, bit: number, description: string) => bool(offset, description, { ...STATUS, bit });

type Channel<N extends string, Code, Converted> = Record<`Raw${N}`, Code> & Record<N, Converted>;

function defineChannel<N extends string>(
  name: N,
  offset: number,
  description: string,
  conversion: Conversion,
  hidden = false,
) {
  const code = defineCode(offset, description);
  const value = defineValue(name, description, conversion, hidden);
  return { [`Raw${name}`]: code, [name]: value } as Channel<N, typeof code, typeof value>;
}

function defineChannels<N extends string>(
  name: N,
  count: number,
  offset: number,
  description: string,
  conversion: Conversion,
) {
  const codes = times(count, (i) => defineCode(offset + 4 * i, `${description} ${i}`));
  const values = times(count, (i) => defineValue(`${name}[${i}]`, `${description} ${i}`, conversion, true));
  return { [`Raw${name}`]: codes, [name]: values } as Channel<N, typeof codes, typeof values>;
}

/** Minimum operating temperature of an industrial-grade FPGA. An unconnected monitor reads -273 degC. */
export const MIN_CELSIUS = -40;

function checkTemperature(celsius: number): { warning: string } | undefined {
  const reading = `${celsius.toFixed(0)} degC`;
  if (celsius < MIN_CELSIUS) return { warning: `The temperature is unknown: the system monitor reads ${reading}.` };
  return celsius > MAX_CELSIUS ? { warning: `The FPGA is at ${reading}. Check its fan.` } : undefined;
}

/** Xilinx's System Management block, as mapped by surf's AxiSysMonUltraScale. */
export const systemMonitor = device(
  "The FPGA's temperature and supplies",
  {
    SR: uint(0x004, 'Status of the converter', STATUS),
    AOSR: uint(0x008, 'Alarm outputs', STATUS),
    CONVSTR: uint(0x00c, 'Starts a conversion', { ...HIDDEN, access: 'wo', effect: 'anyWrite' }),
    SYSMONRR: uint(0x010, 'Resets the converter', { ...HIDDEN, access: 'wo', effect: 'anyWrite' }),
    GIER: uint(0x05c, 'Global interrupt enable', HIDDEN),
    IPISR: uint(0x060, 'Interrupt status', STATUS),
    IPIER: uint(0x068, 'Enables each interrupt', HIDDEN),
    ...defineChannel('Temperature', 0x400, 'Temperature of the die', CELSIUS),
    ...defineChannel('VccInt', 0x404, 'Core supply', SUPPLY_VOLTS),
    ...defineChannel('VccAux', 0x408, 'Auxiliary supply', SUPPLY_VOLTS),
    ...defineChannel('VpVn', 0x40c, 'The dedicated analog input', INPUT_VOLTS, true),
    ...defineChannel('Vrefp', 0x410, 'Positive reference', SUPPLY_VOLTS, true),
    ...defineChannel('Vrefn', 0x414, 'Negative reference', SIGNED_VOLTS, true),
    ...defineChannel('VccBram', 0x418, 'Block RAM supply', SUPPLY_VOLTS),
    ...defineChannel('SupplyOffset', 0x420, 'Calibration: offset of the supply sensor', SUPPLY_OFFSET, true),
    ...defineChannel('AdcOffset', 0x424, 'Calibration: offset of the converter', ADC_OFFSET, true),
    RawGainError: uint(0x428, 'Calibration: gain error, as sign and magnitude', { ...STATUS, bits: 7 }),
    GainError: derived('Calibration: gain error', ['RawGainError'], decodeGain, {
      ...HIDDEN,
      units: '%',
      format: '.1f',
    }),
    ...defineChannels('VauxpVauxn', 16, 0x440, 'Auxiliary input', INPUT_VOLTS),
    ...defineChannel('MaxTemperature', 0x480, 'Maximum temperature since power-up', CELSIUS),
    ...defineChannel('MaxVccInt', 0x484, 'Maximum core supply', SUPPLY_VOLTS),
    ...defineChannel('MaxVccAux', 0x488, 'Maximum auxiliary supply', SUPPLY_VOLTS),
    ...defineChannel('MaxVccBram', 0x48c, 'Maximum block RAM supply', SUPPLY_VOLTS),
    ...defineChannel('MinTemperature', 0x490, 'Minimum temperature since power-up', CELSIUS),
    ...defineChannel('MinVccInt', 0x494, 'Minimum core supply', SUPPLY_VOLTS),
    ...defineChannel('MinVccAux', 0x498, 'Minimum auxiliary supply', SUPPLY_VOLTS),
    ...defineChannel('MinVccBram', 0x49c, 'Minimum block RAM supply', SUPPLY_VOLTS),
    I2cAddress: uint(0x4e0, 'I2C address of the system monitor', STATUS),
    FlagRegister: uint(0x4fc, 'Alarm flags', STATUS),
    Alm0: defineFlag(0x4fc, 0, 'Temperature alarm'),
    Alm1: defineFlag(0x4fc, 1, 'Core supply alarm'),
    Alm2: defineFlag(0x4fc, 2, 'Auxiliary supply alarm'),
    Ot: defineFlag(0x4fc, 3, 'Over-temperature alarm'),
    Alm3: defineFlag(0x4fc, 4, 'Block RAM supply alarm'),
    Alm4: defineFlag(0x4fc, 5, 'Zynq only: low-power core supply alarm'),
    Alm5: defineFlag(0x4fc, 6, 'Zynq only: full-power core supply alarm'),
    Alm6: defineFlag(0x4fc, 7, 'Zynq only: auxiliary supply alarm'),
    Ref: defineFlag(0x4fc, 9, 'The ADC uses the internal reference. It selects the temperature scale'),
    Jtgr: defineFlag(0x4fc, 10, 'JTAG access is read-only'),
    Jtgd: defineFlag(0x4fc, 11, 'JTAG access is disabled'),
    FlagRegister1: uint(0x4f8, 'Alarm flags of the user supplies', STATUS),
    Alm8: defineFlag(0x4f8, 0, 'User supply 0 alarm'),
    Alm9: defineFlag(0x4f8, 1, 'User supply 1 alarm'),
    Alm10: defineFlag(0x4f8, 2, 'User supply 2 alarm'),
    Alm11: defineFlag(0x4f8, 3, 'User supply 3 alarm'),
    SequenceReg8: uint(0x518, 'Mask of the sampled user supplies', HIDDEN),
    SequenceReg9: uint(0x51c, 'Mask of the averaged user supplies', HIDDEN),
    SequenceReg_7_0: times(8, (i) => uint(0x520 + 4 * i, `Word ${i} of the sampling sequence`, HIDDEN)),
    ...temperatureLimits,
    AlarmThresholdReg12: uint(0x570, 'An alarm limit of the block RAM supply', HIDDEN),
    AlarmThresholdReg_25_16: times(8, (i) =>
      uint(0x580 + 4 * i, i < 4 ? `Upper alarm limit of user supply ${i}` : 'Reserved', HIDDEN),
    ),
    AlarmThresholdReg_25_22: times(4, (i) => uint(0x5a0 + 4 * i, `Lower alarm limit of user supply ${i}`, HIDDEN)),
    ...defineChannels('Vuser', 4, 0x600, "On an HP bank's 3 V scale: user supply", SUPPLY_VOLTS),
    ...defineChannels('MaxVuser', 4, 0x680, 'Maximum of user supply', SUPPLY_VOLTS),
    ...defineChannels('MinVuser', 4, 0x6a0, 'Minimum of user supply', SUPPLY_VOLTS),
  },
  {
    stage: 'Other',
    health: [check('Temperature', ['Temperature'], checkTemperature)],
    async loadStandaloneModel() {
      // oxlint-disable-next-line no-restricted-imports -- Only the emulator loads the model.
      const { SystemMonitorModel } = await import('./system-monitor.model.ts');
      return (block) => new SystemMonitorModel(block);
    },
  },
);
