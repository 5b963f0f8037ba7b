// Shared memory for the devices' values of recent pulses. Any thread may write; one thread sends.
import { InputError } from '../../../tree/base/errors.ts';
import { PULSE_IDS, type Timestamp, isBefore, isSamePulse, getPulseId } from '../../../tree/base/pulse-time.ts';
import { quoteString } from '../../../tree/base/text.ts';

export type { Timestamp };

export interface Data {
  readonly value: number | ArrayLike<number>;
  /** The quality code; 0 means valid. The network layer does not interpret it. */
  readonly quality: number;
  /** The timestamp that identifies the pulse. */
  readonly timestamp: Timestamp;
  readonly timeslot: number;
  /** The measurement time of a value that is not pulse-synchronous. It is sent instead of `timestamp`. */
  readonly measured?: Timestamp;
}

/** A structured-cloneable handle from which a worker thread attaches to the area. */
export interface SharedArea {
  readonly buffer: SharedArrayBuffer;
  readonly capacity: number;
  readonly elements: number;
  readonly names: readonly (string | undefined)[];
}

/** Number of pulse slots. Pulse ids with a stride of 3, as at 120 Hz, cycle through all slots. */
export const SLOTS = 16;

export const Header = { devices: 0, late: 1, fullSlots: 2, words: 4 } as const;
export const Slot = {
  lock: 0,
  state: 1,
  seconds: 2,
  nanoseconds: 3,
  filledCount: 4,
  generation: 5,
  timeslot: 6,
  words: 16,
} as const;
export const State = { unused: 0, early: 1, announced: 2, sending: 3, sent: 4 } as const;
/** Word offsets in a cell. The cell's `generation` equals the slot's if the device has a value for that pulse. */
export const Cell = { generation: 0, quality: 1, seconds: 2, nanoseconds: 3, count: 4, words: 5 } as const;

/** Maximum lock attempts before the lock holder is assumed terminated. A lock is normally held for microseconds. */
const MAX_SPINS = 20_000_000;

export const getAreaSize = (capacity: number, elements: number): number =>
  8 * SLOTS * capacity * elements + 4 * (Header.words + SLOTS * Slot.words + SLOTS * capacity * Cell.words + capacity);

export class DataArea {
  readonly capacity: number;
  readonly elements: number;
  /** Value storage, with `elements` numbers per device and slot. */
  readonly values: Float64Array;
  readonly cells: Uint32Array;
  protected readonly buffer: SharedArrayBuffer;
  protected readonly header: Int32Array;
  protected readonly slots: Int32Array;
  protected readonly isActive: Int32Array;
  protected readonly indexes = new Map<string, number>();

  constructor({ buffer, capacity, elements, names }: SharedArea) {
    this.buffer = buffer;
    this.capacity = capacity;
    this.elements = elements;
    this.values = new Float64Array(buffer, 0, SLOTS * capacity * elements);
    let offset = this.values.byteLength;
    const allocateWords = (length: number): [SharedArrayBuffer, number, number] => {
      const start = offset;
      offset += 4 * length;
      return [buffer, start, length];
    };
    this.header = new Int32Array(...allocateWords(Header.words));
    this.slots = new Int32Array(...allocateWords(SLOTS * Slot.words));
    this.cells = new Uint32Array(...allocateWords(SLOTS * capacity * Cell.words));
    this.isActive = new Int32Array(...allocateWords(capacity));
    for (const [index, name] of names.entries()) if (name !== undefined) this.indexes.set(name, index);
  }

  /** Number of values received after their pulse was sent, or for an unknown pulse. */
  get late(): number {
    return Atomics.load(this.header, Header.late);
  }

  indexOf(device: string | number): number {
    const index = typeof device === 'number' ? device : this.indexes.get(device);
    if (index !== undefined && this.isActive[index]) return index;
    throw new InputError(`The data area has no device ${quoteString(String(device))}.`);
  }

  /** `device` is a name or an index. A value for a pulse that was already sent is counted as late, and dropped. */
  putData(device: string | number, data: Data): void;
  putData(devices: readonly (string | number)[], data: readonly Data[]): void;
  putData(device: string | number | readonly (string | number)[], data: Data | readonly Data[]): void {
    if (typeof device !== 'object') return this.writeData(this.validateData(device, data as Data), data as Data);
    const dataList = data as readonly Data[];
    if (device.length !== dataList.length)
      throw new InputError(
        `putData requires one data entry per device; received ${device.length} devices and ${dataList.length} entries.`,
      );
    return device
      .map((name, entryIndex) => this.validateData(name, dataList[entryIndex]))
      .forEach((index, entryIndex) => this.writeData(index, dataList[entryIndex]));
  }

  /** Runs outside the lock, in the thread whose value filled a slot. */
  protected onSlotFull(slot: number): void {
    Atomics.or(this.header, Header.fullSlots, 1 << slot);
    Atomics.notify(this.header, Header.fullSlots);
  }

  protected lockSlot(slot: number): number {
    const offset = slot * Slot.words;
    for (let spins = 0; Atomics.compareExchange(this.slots, offset + Slot.lock, 0, 1) !== 0 && spins < MAX_SPINS;)
      spins++;
    return offset;
  }

  protected unlockSlot(offset: number): void {
    Atomics.store(this.slots, offset + Slot.lock, 0);
  }

  protected getTimestamp(offset: number): Timestamp {
    return { seconds: this.slots[offset + Slot.seconds] >>> 0, nanoseconds: this.slots[offset + Slot.nanoseconds] };
  }

  protected containsPulse(offset: number, timestamp: Timestamp): boolean {
    return this.slots[offset + Slot.state] !== State.unused && isSamePulse(this.getTimestamp(offset), timestamp);
  }

  /** Reassigns a locked slot to another pulse. Values of an unsent pulse are counted as late. */
  protected claimSlot(offset: number, timestamp: Timestamp, timeslot: number): void {
    const { slots } = this;
    if (slots[offset + Slot.state] === State.early)
      Atomics.add(this.header, Header.late, slots[offset + Slot.filledCount]);
    slots.set(
      [
        State.early,
        timestamp.seconds,
        timestamp.nanoseconds,
        0,
        (slots[offset + Slot.generation] % 0x7fff_ffff) + 1,
        timeslot,
      ],
      offset + Slot.state,
    );
  }

  private validateData(device: string | number, { value, timestamp }: Data): number {
    const isValid =
      (typeof value === 'number' || value?.length <= this.elements) &&
      Number.isInteger(timestamp?.seconds + timestamp?.nanoseconds);
    if (isValid) return this.indexOf(device);
    throw new InputError(
      `The data of ${quoteString(String(device))} must have an integer timestamp and a value of at most ${this.elements} numbers.`,
    );
  }

  private writeData(index: number, data: Data): void {
    const { slots, cells } = this;
    const { timestamp, value, measured = timestamp } = data;
    const slot = getPulseId(timestamp) % SLOTS;
    const offset = this.lockSlot(slot);
    let isOpen = this.containsPulse(offset, timestamp);
    const state = slots[offset + Slot.state];
    if (isOpen) isOpen = state < State.sending;
    else if (
      state !== State.announced &&
      state !== State.sending &&
      getPulseId(timestamp) < PULSE_IDS &&
      isBefore(this.getTimestamp(offset), timestamp)
    ) {
      this.claimSlot(offset, timestamp, data.timeslot);
      isOpen = true;
    }
    let completesSlot = false;
    if (isOpen) {
      const row = slot * this.capacity + index;
      const cell = row * Cell.words;
      completesSlot =
        cells[cell + Cell.generation] !== slots[offset + Slot.generation] &&
        ++slots[offset + Slot.filledCount] >= this.header[Header.devices];
      cells[cell + Cell.generation] = slots[offset + Slot.generation];
      cells[cell + Cell.quality] = data.quality;
      cells[cell + Cell.seconds] = measured.seconds;
      cells[cell + Cell.nanoseconds] = measured.nanoseconds;
      cells[cell + Cell.count] = typeof value === 'number' ? 1 : value.length;
      if (typeof value === 'number') this.values[row * this.elements] = value;
      else
        for (let element = 0; element < value.length; element++)
          this.values[row * this.elements + element] = value[element];
    } else Atomics.add(this.header, Header.late, 1);
    this.unlockSlot(offset);
    if (completesSlot) this.onSlotFull(slot);
  }
}

/** In a worker thread: attaches to the area that `share` returned. */
export const attachDataArea = (shared: SharedArea): DataArea => new DataArea(shared);
