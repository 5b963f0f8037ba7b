import type { Block } from '../../../tree/emulation/block.ts';
import { PatternModel, timeToBucket } from '../pattern-generator/pattern-generator.model.ts';
import { TICK_NS } from '../../timing/buckets.ts';
import { TimingSource } from '../xpm/timing-source.model.ts';
import { MINI_MESSAGE_STROBE } from './xpm-mini.ts';

const TOTALS = {
  Enabled: 'enabledBuckets',
  Inhibited: 'inhibitedBuckets',
  Num: 'inputs',
  NumInh: 'inhibitedInputs',
  NumAcc: 'accepts',
} as const;
const SETTINGS = ['HwEnable', 'Config_L0Select_RateSel', 'Pipeline_Depth_Fids'];
const MESSAGE_STROBE_NS = 6.4;
const REPEAT_PROBABILITY = MESSAGE_STROBE_NS / TICK_NS - 1;

/**
 * Before l2si-core 3.5.0, the timing clock samples the message strobe, one AXI-Lite clock long, with no synchronizer.
 * Where two edges fall within it, the message is queued twice. Returns a function that reports whether each message is duplicated.
 */
export function createRepeatSampler(seed: number): () => boolean {
  let messageIndex = 0;
  return () =>
    process.getBuiltinModule('node:crypto').hash('sha256', `${seed} ${messageIndex++}`, 'buffer').readUInt32LE() /
      2 ** 32 <
    REPEAT_PROBABILITY;
}

/**
 * XpmMiniWrapper: a pattern, and one group with one link. The model updates the statistics continuously; the
 * firmware does so every 5 ms.
 */
export function modelXpmMini(wrapper: Block, nowNs: () => number, isNextMessageRepeated: () => boolean): TimingSource {
  const block = wrapper.getBlock('XpmMini');
  const pattern = new PatternModel(wrapper.getBlock('TPGMiniCore'), nowNs);
  const source = new TimingSource(pattern, 1, timeToBucket(nowNs()));
  const [group] = source.core.groups;
  const [link] = source.links;
  const loadSettings = (): void => {
    link.pauseEnableMask = block.get('HwEnable');
    group.delay = block.get('Pipeline_Depth_Fids');
    group.setSelection(
      pattern.selectPulses(block.get('Config_L0Select_RateSel'), block.get('Config_L0Select_DestSel')),
    );
  };
  group.messagesInhibitThemselves = true;
  block.addWindow(0x1000, { acknowledgesAll: true });
  pattern.onReload = loadSettings;
  for (const name of SETTINGS) block.onWrite(name, loadSettings);
  for (const [name, total] of Object.entries(TOTALS))
    block.setValueProvider(`Status_L0Select_${name}`, () => group[total]);
  block.onChange('Config_L0Select_Enabled', (on) => group.queueEnable(on === 1));
  block.onFire('Config_L0Select_Reset', () => group.resetCounters());
  block.onWrite('PartitionMessage_Hdr', (word) => {
    if (!(word & MINI_MESSAGE_STROBE)) return;
    group.queueMessage(word & 0xff);
    if (isNextMessageRepeated()) group.queueMessage(word & 0xff);
  });
  block.onPowerUp(() => {
    loadSettings();
    if (group.enabled) group.queueEnable(false);
  });
  return source;
}
