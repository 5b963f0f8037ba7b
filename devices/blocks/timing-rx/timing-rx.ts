import {
  type Context,
  type DeviceDefinition,
  type Members,
  at,
  check,
  command,
  device,
} from '../../../tree/model/index.ts';
import { pulseLevel } from '../common/pulse-level.ts';
import { NO_XPM, isXpmPort } from '../message-aligner/message-aligner.ts';
import { patternGenerator } from '../pattern-generator/pattern-generator.ts';
import { timingPhy } from '../timing-phy/timing-phy.ts';
import { defineTimingReceiver } from '../timing-receiver/timing-receiver.ts';
import { xpmMini } from '../xpm-mini/xpm-mini.ts';

const SETTLE_MS = 1000;
const MINI = 'XpmMiniWrapper.XpmMini';

export interface TimingRxOptions<A extends Members, M extends Members> {
  readonly aligners: A;
  readonly triggers: DeviceDefinition<M>;
  /** True if bring-up ends by resetting the transmitter and receiver, as in lcls2-pgp-fw-lib 5.13 and later. */
  readonly resetsUserLogic: boolean;
}

/** lcls2-pgp-fw-lib's TimingRx. */
export function defineTimingRx<A extends Members, M extends Members>(options: TimingRxOptions<A, M>) {
  async function useFiber(context: Context, clock: 'LCLS-I Clock' | 'LCLS-II Clock'): Promise<void> {
    const { set, exec, sleep, clock: timeBase } = context;
    const settleMs = timeBase.scaleMargin(SETTLE_MS);
    await set('TimingPhyMonitor.UseMiniTpg', false);
    await exec('TimingPhyMonitor.TxPhyReset');
    await set('TimingFrameRx.ModeSelEn', 'UseClkSel');
    await pulseLevel(context, 'TimingFrameRx.RxPllReset', SETTLE_MS);
    await set('TimingFrameRx.ClkSel', clock);
    await exec('TimingFrameRx.C_RxReset');
    await sleep(settleMs);
    if (options.resetsUserLogic) {
      await exec('TimingPhyMonitor.TxUserRst');
      await exec('TimingPhyMonitor.RxUserRst');
      await sleep(settleMs);
    }
    await set('TimingFrameRx.RxDown', 0);
  }

  async function useXpmMini(context: Context): Promise<void> {
    await useFiber(context, 'LCLS-II Clock');
    await context.device.setAll({
      'TimingPhyMonitor.UseMiniTpg': true,
      [`${MINI}.HwEnable`]: true,
      [`${MINI}.Link`]: 0,
      [`${MINI}.Config_L0Select_RateSel`]: '10 Hz',
      [`${MINI}.Config_L0Select_Enabled`]: false,
    });
  }

  async function useMiniStream(context: Context): Promise<void> {
    await useFiber(context, 'LCLS-I Clock');
    await context.set('TimingPhyMonitor.UseMiniTpg', true);
  }

  const xpmPortCheck = check(
    'XpmPort',
    ['TimingFrameRx.RxLinkUp', 'TimingPhyMonitor.UseMiniTpg', 'TriggerEventManager.XpmMessageAligner.RxId'],
    (up: number, isStandalone: boolean, id: number) => (up && !isStandalone && !isXpmPort(id) ? NO_XPM : undefined),
    { stage: 'Timing' },
  );

  return device(
    'Receives or generates timing',
    {
      ...options.aligners,
      TimingFrameRx: at(0x8_0000, defineTimingReceiver('selectable')),
      XpmMiniWrapper: at(
        0x3_0000,
        device('Internal timing source and XPM', {
          TPGMiniCore: patternGenerator,
          XpmMini: at(0x1000, xpmMini),
        }),
      ),
      TriggerEventManager: at(0x4_0000, options.triggers),
      TimingPhyMonitor: at(0x2_0000, timingPhy),
      ConfigLclsTimingV1: command('Receives LCLS-I timing from the fiber', (context) =>
        useFiber(context, 'LCLS-I Clock'),
      ),
      ConfigLclsTimingV2: command('Receives LCLS-II timing from the fiber', (context) =>
        useFiber(context, 'LCLS-II Clock'),
      ),
      ConfigureXpmMini: command('Generates LCLS-II timing, at 10 Hz with triggers disabled', useXpmMini),
      ConfigureTpgMiniStream: command('Generates LCLS-I timing', useMiniStream),
    },
    { health: [xpmPortCheck] },
  );
}
