import { type Context, uint, variable } from '../../../tree/model/index.ts';
import {
  CELSIUS_EXTERNAL_REFERENCE,
  CELSIUS_INTERNAL_REFERENCE,
  MAX_CODE,
  decodeUnsigned,
  encodeUnsigned,
  getCelsiusScale,
} from './transfer-functions.ts';

/** The upper limit that the FPGA applies while its register is 0. */
const DEFAULT_UPPER_CELSIUS = 125;
/** Temperature comparison tolerance, slightly above the rounding error of a state file's three decimal places. */
const TOLERANCE_CELSIUS = 0.0006;

const CODE = { hidden: true, bit: 4, bits: 12 } as const;
const CELSIUS = {
  type: 'float',
  units: 'degC',
  format: '.3f',
  hidden: true,
  config: false,
  min: Math.floor(1000 * decodeUnsigned(CELSIUS_EXTERNAL_REFERENCE, 0)) / 1000,
  max: Math.ceil(1000 * decodeUnsigned(CELSIUS_EXTERNAL_REFERENCE, MAX_CODE)) / 1000,
} as const;

async function readLimit({ get }: Context, codePath: string): Promise<number> {
  const [code, isReferenceInternal] = await Promise.all([get<number>(codePath), get<boolean>('Ref')]);
  return decodeUnsigned(getCelsiusScale(isReferenceInternal), code);
}

async function readUpperLimit(context: Context): Promise<number> {
  const fields = await Promise.all(['OTUpperThresholdRaw', 'OTAutomaticShutdown'].map((path) => context.get(path)));
  return fields.some(Boolean) ? readLimit(context, 'OTUpperThresholdRaw') : DEFAULT_UPPER_CELSIUS;
}

/**
 * Writes a temperature limit. A state file lists the ADC code before the temperature. Programs that ignore Ref convert with the internal reference's
 * scale on every board, so a `celsius` that restates the stored code on that scale leaves the code unchanged.
 */
async function writeLimit({ get, set }: Context, codePath: string, celsius: number): Promise<void> {
  const [code, isReferenceInternal] = await Promise.all([get<number>(codePath), get<boolean>('Ref')]);
  const restatesCode = Math.abs(decodeUnsigned(CELSIUS_INTERNAL_REFERENCE, code) - celsius) < TOLERANCE_CELSIUS;
  await set(codePath, restatesCode ? code : encodeUnsigned(getCelsiusScale(isReferenceInternal), celsius));
}

export const temperatureLimits = {
  OTThresholdDisable: uint(0x504, 'Disables the over-temperature alarm', { hidden: true, bit: 0 }),
  OTAutomaticShutdown: uint(0x54c, '3 enables OTUpperThreshold, and shutdown above it', { hidden: true, bits: 4 }),
  OTUpperThresholdRaw: uint(0x54c, 'Temperature that raises the alarm, in ADC steps', CODE),
  OTUpperThreshold: variable('Temperature that raises the alarm', {
    ...CELSIUS,
    get: readUpperLimit,
    set: (context, celsius) => writeLimit(context, 'OTUpperThresholdRaw', celsius),
  }),
  OTLowerThresholdRaw: uint(0x55c, 'Temperature that clears the alarm, in ADC steps', CODE),
  OTLowerThreshold: variable('Temperature that clears the alarm', {
    ...CELSIUS,
    get: (context) => readLimit(context, 'OTLowerThresholdRaw'),
    set: (context, celsius) => writeLimit(context, 'OTLowerThresholdRaw', celsius),
  }),
};
