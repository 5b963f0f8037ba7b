import type { Cancel } from '../../../tree/base/clock.ts';
import type { Block } from '../../../tree/emulation/block.ts';
import type { Registers } from '../../../tree/emulation/registers.ts';
import { WordFifo } from '../../../tree/emulation/word-fifo.ts';
import { RO, uint } from '../../../tree/model/index.ts';
import { TICKS_PER_BUCKET, TICK_NS, TRIGGER_LINE_DEPTH } from '../../timing/buckets.ts';
import {
  WORD_L1_ACCEPT,
  WORD_L1_EXPECT,
  WORD_MERGED,
  isAccept,
  getMessageHeader,
  composePartitionWord,
} from '../../timing/partition-word.ts';
import { BUFFER_SIGNATURE_OFFSET, CONTROL_MERGED, MERGE_SIGNATURE } from '../../timing/slow-update-and-l1.ts';
import { Transition } from '../../timing/transitions.ts';
import { HEADER_WORDS } from '../../timing/event-header.ts';
import type { Burst, GroupBurst } from '../xpm/burst.model.ts';
import type { AlignedPulse } from '../xpm/timing-port.model.ts';

const HEADER_DEPTH = 36;
const MESSAGE_DEPTH = 35;
/** Number of headers in the FIFO's output stage, which the fill level excludes. */
const OUTPUT_STAGE_DEPTH = 5;

export const isEventHeader = (words: Uint32Array, wordIndex: number): boolean =>
  (words[wordIndex + 4] & 0x8000_0000) !== 0;

export class TriggerBufferModel {
  readonly headers = new WordFifo(HEADER_DEPTH, HEADER_WORDS);
  /** FIFO of the pulse number of each timing message, stored as a low word and a high word. */
  readonly messages = new WordFifo(MESSAGE_DEPTH, 2);
  /** Called for each detector trigger, which fires `offsetNs` after the start of `bucket`. */
  onTrigger: ((bucket: number, offsetNs: number, info: number, count: number) => void) | undefined;
  onClear = (): void => {};
  onChange = (): void => {};
  appPause = false;
  readonly faults = {
    missesClearReadout: false,
    neverPauses: false,
    skipsOverflowLatch: false,
    dropsMerged: false,
    repeatsTimestamp: false,
  };
  group = 0;
  /** True if MasterEnable is set and TriggerSource is XPM. */
  isEnabled = false;
  delayBuckets = 0;
  hasOverflowed = false;
  private readonly block: Block;
  private readonly registers: Registers;
  private isSourceXpm = true;
  private threshold = 0;
  private delayRemainderNs = 0;
  private triggers = 0;
  private accepts = 0;
  private notL1Accepted = 0;
  private l1Rejects = 0;
  private transitions = 0;
  private buckets = 0;
  private lastInfo = 0;
  private lastCount = 0;
  private lastNanoseconds = 0;
  /** One entry for each pending trigger: its due bucket modulo 2^32, and the `info` and `count` of its word. */
  private readonly delayLine = new WordFifo(TRIGGER_LINE_DEPTH, 3);
  /** The number of triggers that were queued when the settings last changed. */
  private staleTriggerCount = 0;
  private restoreSignature: Cancel | undefined;

  constructor(block: Block, registers: Registers) {
    this.block = block;
    this.registers = registers;
    block.setValueProvider('TriggerCount', () => this.triggers);
    block.setValueProvider('L0Count', () => this.accepts);
    block.setValueProvider('L1AcceptCount', () => this.accepts - this.notL1Accepted);
    block.setValueProvider('L1RejectCount', () => this.l1Rejects);
    block.setValueProvider('TransitionCount', () => this.transitions);
    block.setValueProvider('XpmMessageCount', () => this.buckets);
    block.setValueProvider('XpmOverflow', () => this.hasOverflowed);
    block.setValueProvider('XpmPause', () => this.isFifoAtThreshold || this.appPause);
    block.setValueProvider('FifoPause', () => this.isFifoAtThreshold);
    block.setValueProvider('FifoWrCnt', () => this.fillLevel);
    block.setValueProvider('LastPartitionWord0', () => composePartitionWord(this.lastInfo, this.lastCount));
    block.setValueProvider('SlowUpdateAndL1.Signature', () => MERGE_SIGNATURE);
    block.add(uint(0x10, 'Clocks of the three FIFOs that are running', { ...RO, bit: 16, bits: 3, reset: 7 }));
    for (const name of ['MasterEnable', 'Partition', 'PauseThreshold', 'TriggerDelay']) {
      block.onWrite(name, () => this.loadSettings());
    }
    block.onFire('ResetCounters', () => this.resetCounters());
    block.onFire('FifoReset', () => this.clearFifos());
    block.onPowerUp(() => {
      this.headers.length = this.messages.length = 0;
      this.resetReceiver();
      this.loadSettings();
    });
  }

  /** Models released firmware, which has no signature register and does not support SlowUpdateAndL1. */
  get isStockFirmware(): boolean {
    return this.restoreSignature !== undefined;
  }

  set isStockFirmware(stock: boolean) {
    this.restoreSignature?.();
    this.restoreSignature = stock
      ? this.registers.unmapAddress(this.block.address + BUFFER_SIGNATURE_OFFSET)
      : undefined;
  }

  get isPauseRequested(): boolean {
    return this.appPause || this.hasOverflowed || this.isFifoAtThreshold;
  }

  /** True if the header FIFO is empty, and each header and trigger would be forwarded unchanged. */
  get isPassThrough(): boolean {
    const keepsTriggers = !this.onTrigger || (this.delayBuckets < TRIGGER_LINE_DEPTH && this.staleTriggerCount === 0);
    return keepsTriggers && this.headers.length === 0 && !this.isPauseRequested && !this.faults.repeatsTimestamp;
  }

  get pendingTriggerCount(): number {
    return this.delayLine.length;
  }

  private get fillLevel(): number {
    return Math.max(0, this.headers.length - OUTPUT_STAGE_DEPTH);
  }

  private get isFifoAtThreshold(): boolean {
    return this.fillLevel >= this.threshold && !this.faults.neverPauses;
  }

  receivePromptWord(group: number, info: number, count: number, bucket: number): void {
    if (group !== this.group || !this.isEnabled || !isAccept(info)) return;
    this.triggers++;
    const { delayLine } = this;
    if (delayLine.full || !this.onTrigger) return;
    const wordIndex = delayLine.push();
    delayLine.words[wordIndex] = bucket + this.delayBuckets;
    delayLine.words[wordIndex + 1] = info;
    delayLine.words[wordIndex + 2] = count;
  }

  finishBucket(bucket: number): void {
    this.fireTriggers(bucket, bucket + 1);
  }

  /** Fires the burst's triggers and counts its accepts. Their headers are returned and bypass the FIFO. */
  processBurst({ firstBucket, endBucket, groups }: Burst): GroupBurst | undefined {
    const { group, onTrigger, delayBuckets, delayRemainderNs } = this;
    const { decided, buckets, infos, counts, aligned } = groups[group];
    let fired = 0;
    this.fireTriggers(firstBucket, endBucket);
    for (; this.isEnabled && fired < decided && buckets[fired] + delayBuckets < endBucket; fired++) {
      onTrigger?.(buckets[fired] + delayBuckets, delayRemainderNs, infos[fired], counts[fired]);
    }
    this.triggers += fired;
    for (let index = fired; index < decided; index++)
      this.receivePromptWord(group, infos[index], counts[index], buckets[index]);
    if (groups[0].aligned > 0) {
      const last = (groups[0].aligned - 1) * HEADER_WORDS;
      this.lastInfo = groups[0].headers[last + 4] >>> 16;
      this.lastCount = groups[0].headers[last + 5];
    }
    if (!this.isEnabled) return undefined;
    this.accepts += aligned;
    return groups[group];
  }

  receiveAlignedPulse(frame: AlignedPulse): void {
    const { group } = this;
    if (frame.activeMask & 1) {
      this.lastInfo = frame.infos[frame.first];
      this.lastCount = frame.counts[frame.first];
    }
    if (!((frame.accepting | frame.messaging) & (1 << group)) || !this.isSourceXpm) return;
    const info = frame.infos[frame.first + group];
    const header = getMessageHeader(info);
    if (this.isEnabled && header < 0) this.countAccept(info & (WORD_L1_EXPECT | WORD_L1_ACCEPT));
    if (this.isEnabled && header >= 0) this.transitions++;
    if (header === Transition.ClearReadout) {
      this.hasOverflowed = false;
      if (!this.faults.missesClearReadout) this.clearFifos();
    } else if (this.isEnabled) this.enqueueHeader(frame, info, header);
  }

  countBuckets(buckets: number): void {
    if (this.isEnabled) this.buckets += buckets;
  }

  countAccepts(accepts: number): void {
    this.triggers += accepts;
    this.accepts += accepts;
  }

  resetReceiver(): void {
    this.resetCounters();
    this.transitions = this.delayLine.length = this.staleTriggerCount = 0;
    this.hasOverflowed = false;
  }

  /** Fires the triggers that are due from `bucket` up to `endBucket`. */
  private fireTriggers(bucket: number, endBucket: number): void {
    const { delayLine } = this;
    while (
      delayLine.length > 0 &&
      (bucket += Math.max(0, (delayLine.words[delayLine.head] - bucket) | 0)) < endBucket
    ) {
      const wordIndex = delayLine.shift();
      if (this.staleTriggerCount > 0) this.staleTriggerCount--;
      this.onTrigger!(bucket, this.delayRemainderNs, delayLine.words[wordIndex + 1], delayLine.words[wordIndex + 2]);
    }
  }

  private enqueueHeader(frame: AlignedPulse, info: number, header: number): void {
    const { headers, messages, faults } = this;
    if (header < 0 && !messages.full) {
      const wordIndex = messages.push();
      messages.words[wordIndex] = frame.pulse;
      messages.words[wordIndex + 1] = frame.pulse / 2 ** 32;
    }
    if (headers.full) {
      this.hasOverflowed = !faults.skipsOverflowLatch;
      return;
    }
    const merges = this.restoreSignature === undefined;
    const merged = merges && info & WORD_MERGED && !faults.dropsMerged ? CONTROL_MERGED : 0;
    const control = header < 0 ? Transition.L1Accept | merged : header;
    const groups = merges && header < 0 ? frame.accepting : frame.accepting | frame.messaging;

    const { words } = headers;
    const wordIndex = headers.push();
    frame.putHeader(words, wordIndex, this.group, control, groups | (merges ? frame.slowUpdating << 8 : 0));
    if (faults.repeatsTimestamp && header < 0 && words[wordIndex + 5] % 16 === 0)
      words[wordIndex + 2] = this.lastNanoseconds;
    this.lastNanoseconds = words[wordIndex + 2];
  }

  private countAccept(l1Flags: number): void {
    this.accepts++;
    if (l1Flags !== (WORD_L1_EXPECT | WORD_L1_ACCEPT)) this.notL1Accepted++;
    if (l1Flags === WORD_L1_EXPECT) this.l1Rejects++;
  }

  private clearFifos(): void {
    this.headers.length = Math.min(this.headers.length, 1);
    this.messages.length = 0;
    this.onClear();
  }

  private resetCounters(): void {
    this.triggers = this.accepts = this.notL1Accepted = this.l1Rejects = this.buckets = 0;
  }

  private loadSettings(): void {
    const { block } = this;
    const delayTicks = block.get('TriggerDelay');
    this.group = block.get('Partition');
    this.isSourceXpm = block.get('TriggerSource') === 0;
    this.isEnabled = this.isSourceXpm && block.get('MasterEnable') === 1;
    this.threshold = block.get('PauseThreshold');
    this.delayBuckets = Math.floor(delayTicks / TICKS_PER_BUCKET);
    this.delayRemainderNs = (delayTicks % TICKS_PER_BUCKET) * TICK_NS;
    this.staleTriggerCount = this.delayLine.length;
    this.onChange();
  }
}
