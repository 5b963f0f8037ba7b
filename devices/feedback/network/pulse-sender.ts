// The network layer: collects device values by pulse, with a timeout. It is independent of the feedback application.
import { type Cancel, type Clock, wallClock } from '../../../tree/base/clock.ts';
import { InputError } from '../../../tree/base/errors.ts';
import { PULSE_IDS, type Timestamp, isBefore, getPulseId } from '../../../tree/base/pulse-time.ts';
import { quoteString } from '../../../tree/base/text.ts';
import { Cell, DataArea, Header, SLOTS, type SharedArea, Slot, State, getAreaSize } from './data-area.ts';

const AREA_LIMITS = { devices: 65_536, elements: 358, bytes: 1 << 30, timeoutMs: 1000 } as const;
const DEFAULT_TIMEOUT_MS = 6;
/** Node's timers have 1 ms resolution, and can fire 1 ms late. The remainder of a delay is spent polling the clock. */
const TIMER_SLACK_MS = 1.2;

export interface Pulse {
  readonly timestamp: Timestamp;
  readonly timeslot: number;
}

/** The data of one pulse. It is valid only during the `send` callback. */
export interface SentPulse extends Pulse {
  readonly area: DataArea;
  readonly timedOut: boolean;
  /** The row index of a device's values and cell, or -1 if its value is missing. */
  rowOf(index: number): number;
}

export interface AreaOptions {
  readonly send: (pulse: SentPulse) => void;
  /** The maximum device count. The default is twice the initial count, and at least 64. */
  readonly capacity?: number;
  /** The maximum element count of one value. The default is 10. */
  readonly elements?: number;
  readonly clock?: Clock;
}

function schedulePreciseTimeout(clock: Clock, delayMs: number, callback: () => void): Cancel {
  if (clock !== wallClock) return clock.after(delayMs, callback);
  const dueMs = clock.nowMs() + delayMs;
  let immediate: NodeJS.Immediate | undefined;
  const pollClock = (): void => (clock.nowMs() >= dueMs ? callback() : void (immediate = setImmediate(pollClock)));
  const timer = setTimeout(pollClock, Math.floor(delayMs - TIMER_SLACK_MS));
  return () => {
    clearTimeout(timer);
    clearImmediate(immediate);
  };
}

/** Sends each pulse once: when every device has supplied its value, or at the timeout. */
export class PulseSender extends DataArea {
  readonly counts = { pulses: 0, complete: 0, timedOut: 0, sent: 0, missing: 0 };
  private readonly send: AreaOptions['send'];
  private readonly clock: Clock;
  private readonly names: (string | undefined)[] = [];
  private readonly timers = new Map<number, Cancel>();
  private timeoutMs = DEFAULT_TIMEOUT_MS;
  private isListening = false;
  private isClosed = false;

  constructor(shared: SharedArea, { send, clock = wallClock }: AreaOptions) {
    super(shared);
    this.send = send;
    this.clock = clock;
  }

  /** Sets the delay after which an incomplete pulse is sent. */
  setTimeout(timeoutMs: number): void {
    if (!(timeoutMs > 0 && timeoutMs <= AREA_LIMITS.timeoutMs))
      throw new InputError(
        `The timeout must be above 0 and at most ${AREA_LIMITS.timeoutMs} ms; received ${timeoutMs}.`,
      );
    this.timeoutMs = timeoutMs;
  }

  /** Returns the device's index. Indexes are not reused, so a worker with a stale index writes nothing. */
  addDevice(name: string): number {
    if (this.indexes.has(name)) throw new InputError(`The data area already has a device ${quoteString(name)}.`);
    if (this.names.length === this.capacity)
      throw new InputError(`Cannot add ${quoteString(name)}: the data area's capacity is ${this.capacity} devices.`);
    const index = this.names.push(name) - 1;
    this.indexes.set(name, index);
    this.isActive[index] = 1;
    Atomics.add(this.header, Header.devices, 1);
    return index;
  }

  removeDevice(name: string): void {
    const index = this.indexOf(name);
    this.indexes.delete(name);
    this.names[index] = undefined;
    this.isActive[index] = 0;
    for (let slot = 0; slot < SLOTS; slot++) {
      const offset = this.lockSlot(slot);
      const cell = (slot * this.capacity + index) * Cell.words + Cell.generation;
      if (this.cells[cell] !== 0 && this.cells[cell] === this.slots[offset + Slot.generation])
        this.slots[offset + Slot.filledCount]--;
      this.cells[cell] = 0;
      this.unlockSlot(offset);
    }
    Atomics.sub(this.header, Header.devices, 1);
  }

  /** Returns the handle that a worker thread passes to `attachDataArea`. */
  share(): SharedArea {
    if (!this.isListening) void this.listenToWorkers();
    const { buffer, capacity, elements } = this;
    return { buffer, capacity, elements, names: [...this.names] };
  }

  /** Starts a pulse's timeout, so that it is counted even if no device supplies a value. `ageMs` is the time since the pulse. */
  announce({ timestamp, timeslot }: Pulse, ageMs = 0): void {
    if (!(getPulseId(timestamp) < PULSE_IDS))
      throw new InputError(`The timestamp's pulse id must be below ${PULSE_IDS}; received ${getPulseId(timestamp)}.`);
    const slot = getPulseId(timestamp) % SLOTS;
    if (this.timers.has(slot) && !this.containsPulse(slot * Slot.words, timestamp)) this.flushSlot(slot);
    const offset = this.lockSlot(slot);
    if (!this.containsPulse(offset, timestamp)) this.claimSlot(offset, timestamp, timeslot);
    const isNew = this.slots[offset + Slot.state] === State.early;
    if (isNew) this.slots[offset + Slot.state] = State.announced;
    this.unlockSlot(offset);
    if (isNew && !this.isClosed)
      this.timers.set(
        slot,
        schedulePreciseTimeout(this.clock, Math.max(0, this.timeoutMs - ageMs), () => this.flushSlot(slot)),
      );
  }

  close(): void {
    this.isClosed = true;
    for (const cancel of this.timers.values()) cancel();
    Atomics.notify(this.header, Header.fullSlots);
  }

  protected override onSlotFull(slot: number): void {
    if (this.slots[slot * Slot.words + Slot.filledCount] >= this.header[Header.devices]) this.flushSlot(slot);
  }

  private async listenToWorkers(): Promise<void> {
    for (this.isListening = true; !this.isClosed; await Atomics.waitAsync(this.header, Header.fullSlots, 0).value) {
      const fullSlotMask = Atomics.exchange(this.header, Header.fullSlots, 0);
      for (let slot = 0; fullSlotMask >> slot; slot++) if (fullSlotMask & (1 << slot)) this.onSlotFull(slot);
    }
  }

  private flushSlot(slot: number): void {
    const { slots, cells, capacity, counts } = this;
    this.timers.get(slot)?.();
    this.timers.delete(slot);
    const offset = this.lockSlot(slot);
    const isOpen = slots[offset + Slot.state] === State.early || slots[offset + Slot.state] === State.announced;
    if (isOpen) slots[offset + Slot.state] = State.sending;
    this.unlockSlot(offset);
    if (!isOpen || this.isClosed) return;
    const timestamp = this.getTimestamp(offset);
    // A receiver retains the last blob received, so older pulses are sent first.
    for (const otherSlot of this.timers.keys())
      if (isBefore(this.getTimestamp(otherSlot * Slot.words), timestamp)) this.flushSlot(otherSlot);
    const generation = slots[offset + Slot.generation];
    const filledCount = slots[offset + Slot.filledCount];
    const missing = this.header[Header.devices] - filledCount;
    counts.pulses++;
    counts[missing > 0 ? 'timedOut' : 'complete']++;
    counts.sent += filledCount;
    counts.missing += missing;
    const rowOf = (index: number): number =>
      cells[(slot * capacity + index) * Cell.words + Cell.generation] === generation ? slot * capacity + index : -1;
    try {
      this.send({ area: this, timestamp, timeslot: slots[offset + Slot.timeslot], timedOut: missing > 0, rowOf });
    } finally {
      Atomics.store(slots, offset + Slot.state, State.sent);
    }
  }
}

export function createDataArea(devices: readonly string[], options: AreaOptions): PulseSender {
  const { capacity = Math.min(AREA_LIMITS.devices, Math.max(64, 2 * devices.length)), elements = 10 } = options;
  const isValidCount = (count: number, max: number): boolean => Number.isInteger(count) && count >= 1 && count <= max;
  if (
    !isValidCount(capacity, AREA_LIMITS.devices) ||
    !isValidCount(elements, AREA_LIMITS.elements) ||
    getAreaSize(capacity, elements) > AREA_LIMITS.bytes
  ) {
    throw new InputError(
      `capacity must be 1 to ${AREA_LIMITS.devices} and elements 1 to ${AREA_LIMITS.elements}, in at most 1 GiB; received ${capacity} and ${elements}.`,
    );
  }
  const area = new PulseSender(
    { buffer: new SharedArrayBuffer(getAreaSize(capacity, elements)), capacity, elements, names: [] },
    options,
  );
  for (const name of devices) area.addDevice(name);
  return area;
}
