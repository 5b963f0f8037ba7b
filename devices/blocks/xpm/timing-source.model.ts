import type { PatternModel } from '../pattern-generator/pattern-generator.model.ts';
import { MIN_ALIGNMENT_BUCKETS } from '../../timing/buckets.ts';
import { GROUP_COUNT, WORD_EVENT, WORD_MERGED, isAccept, getMessageHeader } from '../../timing/partition-word.ts';
import { Aligner } from './aligner.model.ts';
import { GroupBurst, MAX_BURST_BUCKETS } from './burst.model.ts';
import { ReadoutGroups } from './readout-groups.model.ts';
import type { TimingLink, TimingPort } from './timing-port.model.ts';

const MAX_STEP_BUCKETS = 128;
/** Number of buckets emulated individually before an observed pulse or a register access, to fill the delay lines. */
const PREFILL_BUCKETS = 160;

/**
 * An XPM's groups and the receivers on its links. `stepToBucket` is the reference behavior.
 * Where the result is identical, this class
 * skips buckets that only increment counters, and processes accepts in bursts.
 */
export class TimingSource {
  readonly core = new ReadoutGroups((group, pulse, info, count) => this.receiveWord(group, pulse, info, count));
  readonly links: TimingLink[];
  readonly pattern: PatternModel;
  readonly aligner: Aligner;
  onMessage = (_group: number, _header: number): void => {};
  onStepEnd = (_group: number): void => {};
  /** If false, every bucket is emulated individually, as the reference for tests of the fast paths. */
  useFastPaths = true;
  /** The cumulative reject count of each group. */
  readonly rejects = new Float64Array(GROUP_COUNT);
  /** The next bucket to emulate. */
  bucket: number;
  private ports: TimingPort[] = [];
  private pausedGroupMask = 0;
  private alignment = MIN_ALIGNMENT_BUCKETS;
  private delays: number[] = [];
  /** The last bucket in which an L0Delay increased, after which that group evaluates some pulses again. */
  private lastRewindBucket = -Infinity;
  private lastMessageBucket = 0;
  private readonly lastWordBuckets = new Float64Array(GROUP_COUNT);
  private bursts: GroupBurst[] | undefined;

  constructor(pattern: PatternModel, links: number, bucket: number) {
    this.pattern = pattern;
    this.links = Array.from({ length: links }, () => ({ port: undefined, pauseEnableMask: 0, stuck: false }));
    this.bucket = bucket;
    this.aligner = new Aligner(pattern, bucket - MIN_ALIGNMENT_BUCKETS);
  }

  /** Emulates every bucket before `end`. */
  runToBucket(end: number): void {
    if (end <= this.bucket) return;
    const first = this.bucket;
    this.ports = this.links.flatMap(({ port }) => port ?? []);
    const delays = this.core.groups.map(({ delay }) => delay);
    if (delays.some((delay, index) => delay > this.delays[index])) this.lastRewindBucket = first;
    this.delays = delays;
    this.alignment = Math.max(MIN_ALIGNMENT_BUCKETS, Math.max(...delays) + 1);
    while (this.bucket < end) {
      const idleBuckets = Math.min(
        this.getIdleBuckets(),
        end - this.bucket - (this.core.active.length > 0 ? PREFILL_BUCKETS : 0),
      );
      if (idleBuckets > 0 && this.useFastPaths) this.skipBuckets(idleBuckets);
      if (this.bucket === end) break;
      const burstBuckets = this.useFastPaths ? this.getMaxBurstBuckets() : 0;
      if (burstBuckets > 0) this.runBurst(Math.min(end, this.bucket + burstBuckets));
      else this.stepToBucket(Math.min(end, this.bucket + MAX_STEP_BUCKETS));
    }
    for (const port of this.ports) port.countBuckets(end - first);
  }

  /** Returns the number of buckets from the decision of `group` on a pulse to the alignment of that pulse. */
  getAlignmentBuckets(group: number): number {
    return this.alignment - 1 - this.core.groups[group].delay;
  }

  /** Returns the number of buckets in which only counters change. */
  getIdleBuckets(): number {
    const { core, bucket } = this;
    this.updatePauses();
    core.updateActiveGroups();
    if (bucket - this.lastRewindBucket <= this.alignment) return 0;
    let observedMask = 0;
    for (const { port } of this.links) {
      if (port?.hasPendingWork()) return 0;
      observedMask |= port?.getObservedGroups() ?? 0;
    }
    let idleBuckets = Infinity;
    const hasCommon = core.groups.some((group) => group.isCommon && group.enabled);
    for (let index = 0; index < GROUP_COUNT; index++) {
      const group = core.groups[index];
      const isPaused = core.pausingLinks[index] !== 0;
      const isObserved =
        hasCommon || group.inhibits.length > 0 || group.stepEnd < Infinity || (observedMask & (1 << index)) !== 0;
      const sinceWord = bucket - Math.max(this.lastWordBuckets[index], this.lastMessageBucket);
      if (!group.hasEmptyDelayLines || (isObserved && sinceWord <= this.alignment)) return 0;
      if (group.inhibits.some(({ interval }) => sinceWord <= interval)) return 0;
      if (!group.enabled || !isObserved || (isPaused && !hasCommon)) continue;
      idleBuckets = Math.min(idleBuckets, group.selection.findNext(bucket - 1 - group.delay) - bucket - 2);
    }
    return Math.max(0, idleBuckets);
  }

  /** Returns the maximum length of the next burst, in buckets. */
  private getMaxBurstBuckets(): number {
    const { bucket, alignment } = this;
    const holdsOnlyAccepts = bucket - this.lastMessageBucket > alignment && this.aligner.next === bucket - alignment;
    if (this.pausedGroupMask !== 0 || !holdsOnlyAccepts) return 0;
    let burstBuckets = MAX_BURST_BUCKETS;
    for (const group of this.core.groups) burstBuckets = Math.min(burstBuckets, group.maxBurstBuckets);
    for (const port of this.ports) burstBuckets = Math.min(burstBuckets, port.getBurstCapacity());
    return burstBuckets;
  }

  private stepToBucket(end: number): void {
    const { core, ports, aligner } = this;
    for (let bucket = this.bucket; bucket < end; bucket = ++this.bucket) {
      core.stepBucket(bucket);
      aligner.forwardPulses(bucket + 1 - this.alignment, ports);
      for (let index = 0; index < ports.length; index++) ports[index].finishBucket(bucket);
      if (this.updatePauses()) core.updateActiveGroups();
    }
  }

  private runBurst(endBucket: number): void {
    const { bucket: firstBucket, core, aligner } = this;
    const groups = (this.bursts ??= core.groups.map(() => new GroupBurst()));
    for (let index = 0; index < GROUP_COUNT; index++) {
      core.groups[index].runBurst(firstBucket, endBucket, groups[index]);
      const { decided, buckets, infos, counts } = groups[index];
      const lag = 1 + core.groups[index].delay;
      for (let acceptIndex = 0; acceptIndex < decided; acceptIndex++)
        aligner.storeWord(index, buckets[acceptIndex] - lag, infos[acceptIndex], counts[acceptIndex]);
      if (decided > 0) this.lastWordBuckets[index] = buckets[decided - 1];
    }
    aligner.forwardBurst(endBucket - this.alignment, groups);
    for (const port of this.ports) port.processBurst({ firstBucket, endBucket, groups });
    this.bucket = endBucket;
  }

  private skipBuckets(buckets: number): void {
    // Words in flight belong to unobserved groups, so they can be forwarded early.
    this.aligner.forwardPulses(this.bucket + 1, this.ports);
    for (const index of this.core.active) {
      const busy = this.core.pausingLinks[index];
      const inputs = this.core.groups[index].skipBuckets(this.bucket, buckets, busy);
      if (busy !== 0) this.rejects[index] += inputs;
      else for (const port of this.ports) port.countAccepts(index, inputs);
    }
    this.bucket += buckets;
    this.aligner.next = this.bucket - this.alignment;
  }

  /** Returns true if a group has become paused. */
  private updatePauses(): boolean {
    const { links } = this;
    const { pausingLinks } = this.core;
    const before = this.pausedGroupMask;
    if (before !== 0) pausingLinks.fill(0);
    this.pausedGroupMask = 0;
    for (let link = 0; link < links.length; link++) {
      const { port, pauseEnableMask, stuck } = links[link];
      const groups =
        pauseEnableMask === 0 ? 0 : port && !stuck ? port.getPauseMask() & pauseEnableMask : pauseEnableMask;
      this.pausedGroupMask |= groups;
      for (let group = 0; groups >> group; group++) if (groups & (1 << group)) pausingLinks[group] |= 1 << link;
    }
    return (this.pausedGroupMask & ~before) !== 0;
  }

  private receiveWord(group: number, pulse: number, info: number, count: number): void {
    const { ports, bucket } = this;
    const isMessage = !(info & WORD_EVENT);
    if (!isMessage && !isAccept(info)) return void this.rejects[group]++;
    this.lastWordBuckets[group] = bucket;
    if (isMessage || info & WORD_MERGED) this.lastMessageBucket = bucket;
    for (let index = 0; index < ports.length; index++) ports[index].receivePromptWord(group, info, count, bucket);
    const { accepts, stepEnd } = this.core.groups[group];
    if (isMessage) this.onMessage(group, getMessageHeader(info));
    else if (accepts === stepEnd) this.onStepEnd(group);
    this.aligner.storeWord(group, pulse, info, count);
  }
}
