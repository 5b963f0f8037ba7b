import { RO, alarm, at, bool, check, choice, counter, device, strobe, times, uint } from '../../../tree/model/index.ts';
import { defineMergeSupport } from '../common/merge-support.ts';
import { defineEvrChannels, defineEvrTriggers } from '../evr-triggers/evr-triggers.ts';
import { messageAligner } from '../message-aligner/message-aligner.ts';
import { createRenamedDevice } from '../../renamed-device.ts';
import { BUFFER_SIGNATURE_OFFSET } from '../../timing/slow-update-and-l1.ts';

const COUNT = { reset: 0 } as const;
const DECIMAL = { format: 'd' } as const;

function checkPause(paused: boolean, enabled: boolean, threshold: number): string | { warning: string } | undefined {
  if (!paused || !enabled) return undefined;
  if (threshold === 0) return 'The trigger buffer causes permanent dead time: its PauseThreshold is 0. Set it to 16.';
  return { warning: 'The trigger buffer is full and causes dead time: its events are not being consumed.' };
}

/** l2si-core's TriggerEventBuffer. */
export const triggerBuffer = device(
  "Converts one readout group's words into triggers and event headers",
  {
    MasterEnable: bool(0x00, 'Enables triggers and transitions', { reset: 0 }),
    TriggerCount: counter(0x28, 'Number of triggers sent to the detector', COUNT),
    Partition: uint(0x04, 'Readout group', { ...DECIMAL, bits: 3, reset: 0 }),
    TriggerSource: choice(0x04, 'Trigger source', { 0: 'XPM', 1: 'EVR' }, { bit: 16, reset: 0 }),
    PauseThreshold: uint(0x08, 'FIFO fill level, in headers, at which dead time starts', {
      ...DECIMAL,
      bits: 5,
      reset: 16,
      safe: true,
    }),
    TriggerDelay: uint(0x0c, 'Delay from the partition word to the trigger, in 185.7 MHz clocks', {
      ...DECIMAL,
      reset: 42,
      safe: true,
    }),
    XpmOverflow: alarm(0x10, 'The trigger buffer overflowed, which holds dead time until a clearreadout', { reset: 0 }),
    XpmPause: bool(0x10, 'Pause request to the XPM', { ...RO, bit: 1 }),
    FifoOverflow: bool(0x10, 'The FIFO is overflowing (not latched)', { ...RO, bit: 2 }),
    FifoPause: bool(0x10, 'The FIFO is at its threshold', { ...RO, bit: 3 }),
    FifoWrCnt: uint(0x10, 'Number of headers in the FIFO, excluding the five in its output stage', {
      ...RO,
      bit: 4,
      bits: 5,
    }),
    L0Count: counter(0x14, 'Number of L1 accepts that produced a header', COUNT),
    L1AcceptCount: counter(0x18, 'L1Accepts', COUNT),
    L1RejectCount: counter(0x1c, 'Number of L1 rejects, which no XPM sends', COUNT),
    TransitionCount: counter(0x20, 'Transition count. ResetCounters does not reset it', COUNT),
    XpmMessageCount: counter(0x24, 'Number of buckets received while enabled', COUNT),
    LastPartitionAddr: uint(0x2c, "The XPM's last broadcast", RO),
    LastPartitionWord0: uint(0x30, 'Last partition word of group 0', { ...RO, bits: 48 }),
    PauseToTrig: uint(0x38, 'Maximum clocks from a pause to a subsequent trigger', {
      ...RO,
      bits: 12,
      reset: 0,
      volatile: true,
    }),
    NotPauseToTrig: uint(0x3c, 'Minimum clocks from the end of a pause to a trigger', {
      ...RO,
      bits: 12,
      reset: 0xfff,
      volatile: true,
    }),
    ResetCounters: strobe(0x40, 'Resets the counters'),
    FifoReset: strobe(0x10, 'Empties the FIFOs, except the oldest header. It does not clear XpmOverflow', { bit: 31 }),
    SlowUpdateAndL1: defineMergeSupport(BUFFER_SIGNATURE_OFFSET),
  },
  {
    role: 'trigger-buffer',
    stage: 'Trigger buffer',
    hooks: { CountReset: 'ResetCounters' },
    health: [
      check('BufferPause', ['XpmPause', 'MasterEnable', 'PauseThreshold'], checkPause, { category: 'back-pressure' }),
    ],
  },
);

const formatTriggerBufferName = (index: number): string => `trigger buffer ${index}`;

/** l2si-core's TriggerEventManager. `isLongerInRogue`: upstream's Python may list more than `buffers` detectors. */
export const defineTriggerManager = (buffers: number, { isLongerInRogue = false } = {}) =>
  device(
    'Extracts triggers from the timing stream',
    {
      EvrV2CoreTriggers: defineEvrTriggers(buffers),
      // l2si-core 3085c58 and later use this node name.
      EvrV2CoreChannels: createRenamedDevice(
        device('', defineEvrChannels(buffers), { longerInRogue: isLongerInRogue ? ['EvrV2ChannelReg'] : undefined }),
        'EvrV2CoreTriggers',
      ),
      XpmMessageAligner: at(0x8000, messageAligner),
      TriggerEventBuffer: times(buffers, (index) =>
        at(0x9000 + 0x100 * index, triggerBuffer, { resources: [formatTriggerBufferName(index)] }),
      ),
    },
    { longerInRogue: isLongerInRogue ? ['TriggerEventBuffer'] : undefined },
  );
