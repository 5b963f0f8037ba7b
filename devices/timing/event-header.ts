// Layouts of the 32-byte header that a timing receiver prepends to each event and transition, and of the frames that
// contain it. All fields are little-endian.

export const HEADER_BYTES = 32;
export const HEADER_WORDS = HEADER_BYTES / 4;

/** Bit masks of the header's control byte. See also CONTROL_MERGED. */
export const CONTROL_TRANSITION_MASK = 0x0f;
export const CONTROL_ERROR = 0x80;

/** Byte offsets of the event header's fields. */
export const Header = {
  pulseIdLow: 0,
  /** High 24 bits of the pulse ID, in bits 23:0 of the word whose top byte is `control`. */
  pulseIdHigh: 4,
  control: 7,
  nanoseconds: 8,
  seconds: 12,
  /**
   * Mask of the groups that accepted this pulse or sent a message on it. With SlowUpdateAndL1, an L1Accept's mask
   * contains only the accepting groups.
   */
  groups: 16,
  /** Mask of the groups with a SlowUpdate on this pulse, merged or standalone. Always 0 without SlowUpdateAndL1. */
  slowUpdateGroups: 17,
  /** The low 16 bits of this group's partition word. */
  triggerInfo: 18,
  /** Count of L1Accepts and messages, in bits 23:0. The top byte is the header version, 0. */
  count: 20,
} as const;

/** Reads the pulse ID of the event header that starts at byte `offset` of `view`. */
export const readPulseId = (view: DataView, offset: number): number =>
  (view.getInt32(offset + Header.pulseIdHigh, true) & 0xff_ffff) * 2 ** 32 +
  view.getUint32(offset + Header.pulseIdLow, true);

/** Virtual channel of the encoder's events. Each is a batcher super-frame with the sub-frames of `EncoderDest`. */
export const ENCODER_EVENT_CHANNEL = 1;
export const EncoderDest = { event: 0, transition: 1, sample: 2, timingMessage: 3 } as const;

export const SAMPLE_BYTES = 8;
/** Byte offsets of an encoder sample's fields. `position` is signed; `errors` and `missedTriggers` saturate at 255. */
export const Sample = { position: 0, errors: 4, missedTriggers: 5, latches: 6 } as const;
export const SampleLatch = { E: 1, P: 2, Q: 4 } as const;

export const TIMING_MESSAGE_BYTES = 48;
/**
 * Byte offsets of the timing message's fields. `markers` has the fixed-rate markers in bits 9:0 and the AC markers in
 * bits 15:10.
 */
export const TimingMessage = { pulseId: 0, markers: 8, timeslot: 10, beamRequest: 11, controlWords: 12 } as const;
export const CONTROL_WORD_COUNT = 18;

/**
 * TDet's payload size at `Length` 0: a timing record for an event, or inhibit counts for any transition except
 * SlowUpdate.
 */
export const TDET_PAYLOAD_BYTES = 256;

export const TIMING_RECORD_BYTES = 153;
/** Byte offsets of the timing record's fields, keyed by XTC2 field name. */
export const TimingRecord = {
  pulseId: 0,
  timeStamp: 8,
  fixedRates: 16,
  acRates: 26,
  timeSlot: 32,
  timeSlotPhase: 33,
  ebeamPresent: 35,
  ebeamDestn: 36,
  ebeamCharge: 37,
  ebeamEnergy: 39,
  xWavelength: 47,
  dmod5: 51,
  mpsLimits: 53,
  mpsPowerClass: 69,
  sequenceValues: 85,
  inhibitCounts: 121,
} as const;
