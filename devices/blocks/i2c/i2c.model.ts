import { BusError } from '../../../tree/base/errors.ts';
import type { Block } from '../../../tree/emulation/block.ts';
import { Registers } from '../../../tree/emulation/registers.ts';
import { PROXY_DONE, PROXY_FAILED, PROXY_READ, ProxyRegister } from '../../../tree/model/axi-lite-proxy.ts';
import { type DeviceDefinition, RO, device, uint } from '../../../tree/model/index.ts';
import { TIMING_CLOCK_MHZ, computeDividers, unpackDividers, FACTORY_MHZ } from './si570.ts';

const CRYSTAL_MHZ = 114.29;
/** Emulated optical power (0.5 mW) and temperature (38 degC), in the module's register encoding. */
const SIGNAL_POWER = [0x13, 0x88];
const ZERO_POWER = [0, 0];
const TEMPERATURE = [38, 0];

export function modelSfp(block: Block, hasSignal: () => boolean): void {
  block.setValueProvider('Identifier', () => 0x3);
  block.setValueProvider('Diagnostics', () => [
    ...TEMPERATURE,
    0,
    0,
    0,
    0,
    ...SIGNAL_POWER,
    ...(hasSignal() ? SIGNAL_POWER : ZERO_POWER),
  ]);
}

export function modelQsfp(block: Block, hasSignal: (lane: number) => boolean): void {
  block.setValueProvider('Identifier', () => 0xd);
  block.setValueProvider('TemperatureRaw', () => TEMPERATURE);
  block.setValueProvider('RxPwrRaw', () =>
    [0, 1, 2, 3].flatMap((lane) => (hasSignal(lane) ? SIGNAL_POWER : ZERO_POWER)),
  );
  block.setValueProvider('TxPwrRaw', () => [SIGNAL_POWER, SIGNAL_POWER, SIGNAL_POWER, SIGNAL_POWER].flat());
}

export const modelStandaloneSfp = (block: Block): void => modelSfp(block, () => true);
export const modelStandaloneQsfp = (block: Block): void => modelQsfp(block, () => true);

export class Si570Model {
  megahertz = FACTORY_MHZ;
  private readonly block: Block;
  private readonly onChange: () => void;

  constructor(block: Block, onChange: () => void) {
    this.block = block;
    this.onChange = onChange;
    block.onFire('RECALL', () => this.loadFrequency(FACTORY_MHZ));
    block.onFire('NewFreq', () => this.applyDividers());
    block.onPowerUp(() => {
      this.megahertz = FACTORY_MHZ;
      block.put('Dividers', computeDividers(FACTORY_MHZ, CRYSTAL_MHZ));
    });
  }

  /** True if the output frequency is within 200 ppm (a transceiver's lock range) of the timing clock. */
  get isTimingClock(): boolean {
    return Math.abs(this.megahertz / TIMING_CLOCK_MHZ - 1) < 2e-4;
  }

  loadFrequency(megahertz: number): void {
    this.block.put('Dividers', computeDividers(megahertz, CRYSTAL_MHZ));
    this.applyDividers();
  }

  private applyDividers(): void {
    const { highSpeed, output, multiplier } = unpackDividers(this.block.getField('Dividers').getValue<number[]>());
    this.megahertz = (CRYSTAL_MHZ * multiplier) / (highSpeed * output);
    this.onChange();
  }
}

/** Models `devices` behind a proxy whose registers start at `offset` from `proxy`, and returns their blocks. */
export function modelProxy(proxy: Block, devices: readonly DeviceDefinition[], offset = 0): Block[] {
  const registers = new Registers(
    device('', { Device: devices.map((definition) => ({ ...definition, via: undefined })) }),
  );
  const command = proxy.add(uint(offset + ProxyRegister.command, ''));
  const status = proxy.add(uint(offset + ProxyRegister.status, '', { ...RO, reset: PROXY_DONE }));
  const address = proxy.add(uint(offset + ProxyRegister.address, ''));
  const data = proxy.add(uint(offset + ProxyRegister.data, ''));
  command.onWrite((word) => {
    try {
      if (word & PROXY_READ) data.put(registers.read(address.get(), 1)[0]);
      else registers.write(address.get(), Uint32Array.of(data.get()));
      status.put(PROXY_DONE);
    } catch (error) {
      if (!(error instanceof BusError)) throw error;
      status.put(PROXY_DONE | PROXY_FAILED);
    }
  });
  return registers.getBlock().getBlocks('Device');
}
