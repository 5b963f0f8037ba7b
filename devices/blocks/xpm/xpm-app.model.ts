import type { Block } from '../../../tree/emulation/block.ts';
import { Wire } from '../../../tree/emulation/wire.ts';
import { TICKS_PER_BUCKET } from '../../timing/buckets.ts';
import { GROUP_COUNT } from '../../timing/partition-word.ts';
import { MERGE_SIGNATURE } from '../../timing/slow-update-and-l1.ts';
import { RELEASE_LINKS_HEADER } from '../../timing/transitions.ts';
import type { StepNotice } from '../../timing/xpm-status.ts';
import type { TimingPort } from './timing-port.model.ts';
import type { TimingSource } from './timing-source.model.ts';
import { getStepEndPath } from './xpm-steps.ts';
import { type XpmVariant, hasFeature } from './xpm-variant.ts';

const GROUP_SETTINGS = ['l0Groups', 'l0RateSel', 'l0RawUpdate', 'pipelineDepth', 'SlowUpdateAndL1.Groups'];
const INHIBITS = [0, 1, 2, 3];
const TX_FLAGS = ['txResetDone', 'txReady', 'txPmaResetDone'];
const RX_FLAGS = ['rxResetDone', 'rxReady', 'rxCdrLock', 'rxPmaResetDone'];

/** The interface of one XPM link to the model of the remote board. */
export interface XpmLinkEndpoint {
  /** True while the XPM transmits on this link. */
  readonly sending: Wire;
  isReceiving(): boolean;
  getRemoteId(): number;
  /** Connects `port` to the link, or disconnects it if undefined. */
  connectPort(port: TimingPort | undefined, getRemoteId: number): void;
}

/** Connects XpmApp's registers to its groups and links. */
export class XpmAppModel {
  readonly endpoints: XpmLinkEndpoint[];
  onStepEnd = (_notice: StepNotice): void => {};
  /** True while the timing logic is out of reset and has a valid clock. */
  readonly running = new Wire(false);
  readonly faults = { slowUpdatePreemptsL1: false, ignoresPause: false };
  private stockFirmware = false;
  private readonly block: Block;
  private readonly source: TimingSource;
  private readonly variant: XpmVariant;
  private readonly groupBlocks: Block[];
  private readonly linkBlocks: Block[];

  constructor(block: Block, source: TimingSource, variant: XpmVariant) {
    this.variant = variant;
    this.block = block;
    this.source = source;
    this.groupBlocks = block.getBlocks('Group');
    this.linkBlocks = block.getBlocks('Link');
    this.endpoints = this.linkBlocks.map((link, index) => this.createEndpoint(link, index));
    const { groups } = source.core;
    const addGroupStrobeListener = (name: string, action: (group: number) => void): void =>
      block.onFire(name, (mask) => groups.forEach((_, group) => mask & (1 << group) && action(group)));
    addGroupStrobeListener('groupL0Reset', (group) => groups[group].resetCounters());
    addGroupStrobeListener('groupL0Enable', (group) => this.setGroupEnabled(group, true));
    addGroupStrobeListener('groupL0Disable', (group) => this.setGroupEnabled(group, false));
    addGroupStrobeListener('groupMsgInsert', (group) =>
      groups[group].queueMessage(this.groupBlocks[group].get('msgHdr')),
    );
    block.onChange('l0En', (on) => groups[block.get('partition')]?.queueEnable(on === 1));
    for (const name of [...GROUP_SETTINGS, ...INHIBITS.map((index) => `inh_${index}.intv`)]) {
      block.onWrite(name, () => this.loadGroups());
    }
    for (let group = 0; group < GROUP_COUNT; group++) {
      for (const path of [`stepGroup${group}`, getStepEndPath(variant, group)])
        block.onWrite(path, () => this.loadSteps());
    }
    block.onWrite('fullMask', () => this.loadLinks());
    block.setValueProvider('SlowUpdateAndL1.Signature', () => (this.stockFirmware ? 0 : MERGE_SIGNATURE));
    block.setValueProvider('SlowUpdateAndL1.Groups', () =>
      this.stockFirmware ? 0 : block.get('SlowUpdateAndL1.Groups'),
    );
    this.running.onChange(() => this.loadLinks());
    source.pattern.onReload = () => this.loadGroups();
    source.onMessage = (group, header) => void (header === RELEASE_LINKS_HEADER && this.releaseLinks(group));
    source.onStepEnd = (group) => this.endStep(group);
    block.onPowerUp(() => {
      block.put('numseq', GROUP_COUNT);
      block.put('numdslinks', this.linkBlocks.length);
      for (const group of groups) if (group.enabled) group.queueEnable(false);
      this.loadGroups();
      this.loadSteps();
      this.loadLinks();
    });
  }

  set isStockFirmware(stock: boolean) {
    this.stockFirmware = stock;
    this.loadGroups();
  }

  loadGroups(): void {
    const { core, pattern } = this.source;
    const merging =
      this.stockFirmware || this.faults.slowUpdatePreemptsL1 ? 0 : this.block.get('SlowUpdateAndL1.Groups');
    this.groupBlocks.forEach((block, index) => {
      const group = core.groups[index];
      group.delay = (block.get('pipelineDepth') >> 16) & 0x7f;
      group.coupled = block.get('l0Groups');
      group.isCommon = block.get('l0Common') === 1;
      group.merges = (merging & (1 << index)) !== 0;
      group.rawPeriod = block.get('l0RawUpdate');
      group.setSelection(pattern.selectPulses(block.get('l0RateSel'), block.get('l0DestSel')));
      group.inhibits = INHIBITS.filter((slot) => block.get(`inh_${slot}.inhEn`)).map((slot) => ({
        index: slot,
        interval: block.get(`inh_${slot}.intv`),
        maxAccepts: block.get(`inh_${slot}.maxAcc`),
      }));
    });
  }

  loadLinks(): void {
    this.linkBlocks.forEach((block, index) => {
      if (hasFeature(this.variant, 'forcedFullEnable')) block.put('fullEn', 1);
      this.source.links[index].pauseEnableMask =
        block.get('fullEn') && !this.faults.ignoresPause ? block.get('fullMask') : 0;
      this.endpoints[index].sending.on = this.running.on && !block.get('txReset') && !block.get('txPllReset');
    });
  }

  private createEndpoint(block: Block, index: number): XpmLinkEndpoint {
    const link = this.source.links[index];
    const sending = new Wire(false);
    const isReceiving = (): boolean => link.port !== undefined && !block.get('rxReset') && !block.get('rxPllReset');
    let connectedId = 0;
    for (const name of TX_FLAGS) block.setValueProvider(name, () => sending.on);
    for (const name of RX_FLAGS) block.setValueProvider(name, isReceiving);
    block.setValueProvider('powerGood', () => true);
    const getRemoteId = (): number => (isReceiving() ? connectedId : 0);
    block.setValueProvider('remoteId', getRemoteId);
    block.setValueProvider('rxWordCnt', () => (isReceiving() ? TICKS_PER_BUCKET * this.source.bucket : 0));
    return {
      sending,
      isReceiving,
      getRemoteId,
      connectPort(port, id) {
        link.port = port;
        connectedId = id;
      },
    };
  }

  private setGroupEnabled(group: number, on: boolean): void {
    this.groupBlocks[group].put('l0En', on);
    this.source.core.groups[group].queueEnable(on);
  }

  private loadSteps(): void {
    const { block } = this;
    this.source.core.groups.forEach((group, index) => {
      group.stepEnd = block.get(`stepGroup${index}`) ? block.get(getStepEndPath(this.variant, index)) : Infinity;
    });
  }

  private releaseLinks(group: number): void {
    for (const link of this.linkBlocks) link.put('fullMask', link.get('fullMask') & ~(1 << group));
    this.loadLinks();
  }

  private endStep(group: number): void {
    const mask = this.block.get(`stepGroup${group}`);
    for (let slot = 0; slot < GROUP_COUNT; slot++) if (mask & (1 << slot)) this.setGroupEnabled(slot, false);
    // With a 32-bit stepEnd, the count in the step-end packet is shifted left by one byte.
    const scale = this.variant.stepEndLayout === 'word' ? 256 : 1;
    this.onStepEnd({ kind: 'step', group, stepEnd: scale * this.source.core.groups[group].stepEnd });
  }
}
