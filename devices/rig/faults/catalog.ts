/**
 * Firmware and wiring faults, all detected by the regression. Append new ones: the index determines the address in
 * Sim.
 */
export const FAULTS = {
  'stuck-bit': "Bit 7 of the encoder's ScratchPad is stuck at 0",
  'aliased-address': "The event builder's Timeout is the same register as the encoder's ScratchPad",
  'neighbour-disturbed': "Writing a phase aligner's ResetLen flips a bit of its PhaseTarget",
  'strobe-sticks': "The counter's CntRst reads back as 1",
  'wrong-reset-value': "The encoder's link reports 2 virtual channels, not 4",
  'missing-register': "The encoder's MsgDelay returns a bus error",
  'wrong-firmware-version': 'The encoder runs an older firmware version',
  overheating: "The card's FPGA is at 96 degC",
  'swapped-a-and-b': 'A and B are swapped on the connector',
  'swapped-limits': 'P and Q are swapped on the connector',
  'head-alarm': 'The read head asserts its alarm continuously',
  'counts-lost': 'The counter misses one edge in 64',
  'position-saturates': 'The position saturates instead of wrapping',
  'error-count-wraps': 'EncErrCnt wraps at 255 instead of saturating',
  'latch-will-not-clear': 'LatchClear has no effect',
  'limit-latch-dead': 'P and Q never latch',
  'position-reset-dead': 'PositionReset has no effect',
  'polarity-ignored': 'Polarity is stored but has no effect',
  'missed-triggers': 'The counter produces no sample for one trigger in 50',
  'pgp-link-down': 'The PGP fiber is disconnected',
  'pgp-link-flaps': 'The PGP link drops briefly, at 10 Hz',
  'pgp-cell-errors': 'The card receives cells with wrong checksums',
  'frames-lost': 'One in 100 encoder frames is dropped before the host',
  'encoder-timing-down': "The encoder's timing fiber is disconnected",
  'tdet-timing-down': "TDet's timing fiber is disconnected",
  'timing-link-flaps': "The encoder's timing link drops briefly, at 10 Hz",
  'timing-crc-errors': 'TDet receives timing frames with wrong checksums',
  'wrong-reference-clock': "TDet's Si570 is at its factory frequency",
  'timestamp-repeats': "One of TDet's headers in 16 repeats the previous timestamp",
  'clearreadout-misses-fifo': "ClearReadout does not clear TDet's FIFO",
  'fifo-never-pauses': "TDet's FIFO never requests dead time",
  'overflow-not-latched': "TDet's FIFO overflows without setting its overflow flag",
  'wrong-rate-divisor': "The XPM's 1 kHz marker rate is 10% too low",
  'dead-time-stuck': "The XPM treats the encoder's link as permanently paused",
  'dead-time-ignored': 'The XPM ignores every pause',
  'slowupdate-takes-l1': 'A SlowUpdate preempts the L1Accept although merging is enabled',
  'slowupdate-dropped': 'The encoder has the signature, but drops the SlowUpdate of a merged event',
} as const;

/** Rig states that are not firmware faults. */
export const CONDITIONS = {
  'power-on': 'Every board is in its power-on state, and requires bring-up',
  'stock-xpm': 'The XPM runs released firmware, without SlowUpdateAndL1',
  'stock-encoder': 'The encoder runs released firmware, without SlowUpdateAndL1',
  'stock-tdet': 'TDet runs released firmware, without SlowUpdateAndL1',
  'plc-dead': "The absolute encoder's PLC sends no packets",
  'alarm-during-run': 'The read head raises its alarm briefly, after 5000 more events',
} as const;

export type FaultName = keyof typeof FAULTS | keyof typeof CONDITIONS;

/** Converts a fault name to its node name under `Sim.Fault`: `stuck-bit` becomes `StuckBit`. */
export const toNodeName = (name: string): string =>
  name.replace(/(?:^|-)(.)/g, (_, first: string) => first.toUpperCase());
