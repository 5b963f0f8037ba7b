import type { Clock } from '../../../tree/base/clock.ts';
import type { Block } from '../../../tree/emulation/block.ts';

/** surf's AxiStreamConfigType. No supported image enables TSTRB. */
export interface StreamConfig {
  readonly TDATA_BYTES_C: number;
  readonly TDEST_BITS_C: number;
  readonly TUSER_BITS_C: number;
  readonly TID_BITS_C: number;
  readonly TKEEP_MODE_C: 'TKEEP_NORMAL_C' | 'TKEEP_COMP_C' | 'TKEEP_COUNT_C';
  readonly TUSER_MODE_C: 'TUSER_NORMAL_C' | 'TUSER_FIRST_LAST_C';
}

export const PGP4_STREAM: StreamConfig = {
  TDATA_BYTES_C: 8,
  TDEST_BITS_C: 4,
  TUSER_BITS_C: 2,
  TID_BITS_C: 0,
  TKEEP_MODE_C: 'TKEEP_COMP_C',
  TUSER_MODE_C: 'TUSER_FIRST_LAST_C',
};

/** Sets the fields that `defineStreamConfig(prefix, ...)` defines. */
export function setStreamConfigFields(block: Block, prefix: string, config: StreamConfig): void {
  for (const [name, value] of Object.entries(config)) block.put(`${prefix}_${name}`, value);
}

/** Models the generics that a stream monitor reports. */
export function modelStreamMonitor(block: Block, config: StreamConfig, { commonClock = false } = {}): void {
  block.onPowerUp(() => {
    setStreamConfigFields(block, 'AXIS_CONFIG_G', config);
    block.put('COMMON_CLK_G', commonClock);
  });
}

/** Cumulative traffic counters of one stream channel, which never decrease. */
export interface Traffic {
  readonly frames: number;
  readonly bytes: number;
  readonly lastFrameBytes: number;
}

/** Models one channel of a stream monitor. Rates are averaged over at least one second. */
export function modelStreamChannel(block: Block, clock: Clock, traffic: Traffic, synchronize: () => void): void {
  let framesAtReset = 0;
  let checkpoint = { frames: 0, bytes: 0, timeMs: clock.nowMs() };
  block.beforeAccess(() => {
    synchronize();
    const seconds = (clock.nowMs() - checkpoint.timeMs) / 1000;
    block.put('FrameCnt', traffic.frames - framesAtReset);
    block.put('FrameSize', traffic.lastFrameBytes);
    block.put('FrameSizeMax', Math.max(block.get('FrameSizeMax'), traffic.lastFrameBytes));
    if (seconds < 1) return;
    const rates = { FrameRate: traffic.frames - checkpoint.frames, RawBandwidth: traffic.bytes - checkpoint.bytes };
    for (const [name, delta] of Object.entries(rates)) {
      block.put(name, Math.round(delta / seconds));
      block.put(`${name}Max`, Math.max(block.get(name), block.get(`${name}Max`)));
    }
    checkpoint = { frames: traffic.frames, bytes: traffic.bytes, timeMs: clock.nowMs() };
  });
  block.onFire('../CntRst', () => {
    synchronize();
    framesAtReset = traffic.frames;
    for (const name of ['FrameRateMax', 'RawBandwidthMax', 'FrameSizeMax']) block.put(name, 0);
  });
}
