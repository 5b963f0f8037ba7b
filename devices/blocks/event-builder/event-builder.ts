import { RO, bool, choice, counter, device, pulse, uint } from '../../../tree/model/index.ts';

const COUNT = { format: 'x', reset: 0 } as const;
const STATES = { 0: 'IDLE_S', 1: 'MOVE_S' } as const;

/** surf's AxiStreamBatcherEventBuilder. `inputs` describes the content of each input. */
export const defineEventBuilder = (inputs: readonly string[]) =>
  device(
    'Combines one frame from each input into an event, in arrival order',
    {
      DataCnt: inputs.map((content, i) => counter(4 * i, `Frames consumed: ${content}`, COUNT)),
      NullCnt: inputs.map((content, i) => counter(0x100 + 4 * i, `Empty frames: ${content}`, COUNT)),
      TimeoutDropCnt: inputs.map((content, i) => counter(0x200 + 4 * i, `Events sent without ${content}`, COUNT)),
      TransactionCnt: counter(0xfc0, 'Transitions forwarded', COUNT),
      TRANS_TDEST_G: uint(0xfc4, 'The destination that marks a transition', { ...RO, bits: 8, reset: 1 }),
      Bypass: uint(0xfd0, 'Mask of bypassed inputs. A change resets the counters', { bits: inputs.length, reset: 0 }),
      Timeout: uint(0xff0, '156.25 MHz clocks to wait for an input; 0 disables the timeout', { reset: 0, safe: true }),
      NUM_SLAVES_G: uint(0xff4, 'Number of inputs', { ...RO, bits: 8, format: 'd', reset: inputs.length }),
      State: choice(
        0xff4,
        'State machine state. Before surf 3741b6e24, Rogue read 0xFF8, where it is always 0',
        STATES,
        {
          ...RO,
          bit: 8,
        },
      ),
      BlowoffExt: bool(0xff4, 'The external blowoff input is asserted', { ...RO, bit: 16 }),
      Blowoff: bool(0xff8, 'Discards all input. Clearing this bit resets the counters', { effect: 'level', reset: 0 }),
      CntRst: pulse(0xffc, 'Resets the counters', { bit: 0 }),
      TimerRst: pulse(0xffc, 'Nominally restarts the timeout timer', { bit: 1 }),
      HardRst: pulse(0xffc, 'Equivalent to SoftRst', { bit: 2 }),
      SoftRst: pulse(0xffc, 'Resets the state machine and counters. Settings and queued input are preserved', {
        bit: 3,
      }),
    },
    {
      role: 'event-builder',
      hooks: { Initialize: 'SoftRst', HardReset: 'HardRst', CountReset: 'CntRst' },
      // Added by surf 566ea051c and 57fe50d69, after every supported image.
      upstreamOnly: ['VERSION_G', 'EnableAlignCheck', 'ErrorAlignDet'],
    },
  );
