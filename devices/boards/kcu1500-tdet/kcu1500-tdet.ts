import { InputError, UnavailableError } from '../../../tree/base/errors.ts';
import { type Context, at, check, choice, command, device } from '../../../tree/model/index.ts';
import type { DetectorDefinition } from '../../daq/detector.ts';
import { pulseLevel } from '../../blocks/common/pulse-level.ts';
import { I2C_BRANCHES, defineSwitchedI2cDevices } from '../../blocks/i2c/kcu1500-i2c.ts';
import { TIMING_CLOCK_MHZ } from '../../blocks/i2c/si570.ts';
import { NO_XPM, isXpmPort } from '../../blocks/message-aligner/message-aligner.ts';
import { type CardModel, getCardModel, requireKcu1500I2c } from '../../blocks/pcie-core/card-model.ts';
import { CARD_VERSION_ADDRESS, bridgeStub, definePcieCore } from '../../blocks/pcie-core/pcie-core.ts';
import { TDET_LANES, migToPcieDma, tdetSemi } from '../../blocks/tdet/tdet.ts';
import { MIN_ALIGNMENT_BUCKETS } from '../../timing/buckets.ts';
import {
  CLOCKS_PER_COUNT,
  CLOCK_COUNT_HZ,
  defineTimingReceiver,
} from '../../blocks/timing-receiver/timing-receiver.ts';
import { defineTriggerManager } from '../../blocks/trigger-buffer/trigger-buffer.ts';
import { type VariantBoard, defineVariants } from '../../blocks/version/image-variants.ts';

const TDET_FIRMWARE = 0x0503_0000;
export const TDET_CARD = 'PcieControl.DevKcu1500';
const RECEIVER = `${TDET_CARD}.TDetTiming.TimingFrameRx`;
const RX_ID = 'TriggerEventManager.XpmMessageAligner.RxId';

const CLOCK_MHZ = { min: 180, max: 190 };
const MEASURE_MS = 100;
const SETTLE_MS = 1000;

async function measureReferenceMhz({ get, sleep, clock }: Context): Promise<number> {
  await clock.synchronize();
  const startCount = await get<number>(`${RECEIVER}.TxClkCount`);
  const startMs = clock.nowMs();
  await sleep(clock.scaleMargin(MEASURE_MS));
  const counts = ((await get<number>(`${RECEIVER}.TxClkCount`)) - startCount) >>> 0;
  return (CLOCKS_PER_COUNT * counts) / (1000 * (clock.nowMs() - startMs));
}

/**
 * Initializes the reference clock and the timing link. Both PCIe endpoints share the timing receiver, so it is reset
 * only if its clock or XPM link is invalid.
 */
async function initializeTiming(context: Context): Promise<void> {
  const { get, set, exec, sleep, report } = context;
  const megahertz = await measureReferenceMhz(context);
  const isClockInvalid = !(megahertz >= CLOCK_MHZ.min && megahertz <= CLOCK_MHZ.max);
  if (isClockInvalid) {
    const finding = `The reference clock runs at ${megahertz.toFixed(1)} MHz`;
    const oscillator = context.device.node(`${TDET_CARD}.I2CBus.Si570`);
    const { unavailable } = oscillator.info;
    if (unavailable) throw new UnavailableError(`${finding}, and cannot be programmed. ${unavailable}`, oscillator);
    report(`${finding}: programming the Si570.`);
    await exec(`${TDET_CARD}.I2CBus.Si570.Program`, TIMING_CLOCK_MHZ);
  }
  if (isClockInvalid || !isXpmPort(await get<number>(`${TDET_CARD}.TDetTiming.${RX_ID}`))) {
    await pulseLevel(context, `${RECEIVER}.RxPllReset`, SETTLE_MS);
    await exec(`${RECEIVER}.C_RxReset`);
    await sleep(context.clock.scaleMargin(SETTLE_MS));
  }
  await exec(`${RECEIVER}.ClearRxCounters`);
  await set(`${RECEIVER}.RxDown`, 0);
}

const timing = device(
  "Receives timing for both of the card's PCIe endpoints",
  {
    TimingFrameRx: defineTimingReceiver('fixed'),
    TriggerEventManager: at(0x2_0000, defineTriggerManager(2 * TDET_LANES)),
  },
  {
    health: [
      check(
        'XpmPort',
        ['TimingFrameRx.RxLinkUp', RX_ID],
        (up: number, id: number) => (up && !isXpmPort(id) ? NO_XPM : undefined),
        { stage: 'Timing' },
      ),
    ],
  },
);

const i2c = device("The card's I2C bus", {
  select: choice(0x0, 'Selected I2C branch', I2C_BRANCHES, { bits: 8, config: false }),
  ...defineSwitchedI2cDevices(0x0, 'select'),
});

const createMap = (card: CardModel) =>
  device('TDet, also called TDetSim: a KCU1500 that sends the host a timestamp for each trigger', {
    PcieControl: device('One PCIe endpoint', {
      DevKcu1500: device('The card', {
        AxiPcieCore: definePcieCore(TDET_LANES, { AxilBridge: bridgeStub }),
        MigToPcieDma: at(0x80_0000, migToPcieDma),
        TDetSemi: at(0xa0_0000, tdetSemi),
        TDetTiming: at(0xc0_0000, timing),
        I2CBus: at(0xe0_0000, i2c, requireKcu1500I2c(card)),
      }),
    }),
    BringUp: command(
      'Initializes the board after power-on: checks the reference clock and locks to the timing fiber',
      initializeTiming,
    ),
  });

/** Maximum sum of `pauseThreshold` and the in-flight trigger count that does not overflow the FIFO. */
const FIFO_HEADROOM = 31;

const detector: DetectorDefinition = {
  defaultName: 'timing',
  carriesAbsoluteEncoder: true,
  checkPlan({ name, pauseThreshold, groupPlan: { rate, l0Delay } }) {
    const inFlight = Math.ceil((MIN_ALIGNMENT_BUCKETS - l0Delay) / rate.spacing);
    if (pauseThreshold + inFlight <= FIFO_HEADROOM) return;
    throw new InputError(
      `At ${rate.name} and an L0Delay of ${l0Delay}, ${inFlight} triggers still arrive after ${name} pauses, and would ` +
        'overflow its FIFO. Raise L0Delay, or lower its pauseThreshold.',
    );
  },
  load: async (board, layout) => (await import('./kcu1500-tdet.detector.ts')).loadTdetDetector(board, layout),
};

export const kcu1500Tdet: VariantBoard<ReturnType<typeof createMap>> = {
  rootName: 'DrpTDet',
  reach: 'card',
  timeCounter: { path: `${RECEIVER}.TxClkCount`, frequencyHz: CLOCK_COUNT_HZ },
  eventChannels: [0],
  detector,
  // oxlint-disable-next-line no-restricted-imports -- Only the emulator calls load().
  model: { role: 'tdet', load: async () => (await import('./kcu1500-tdet.model.ts')).TdetModel },
  suites: {
    'back-pressure': {
      usesRuns: true,
      load: async () => (await import('./kcu1500-tdet.suite.ts')).createBackPressureSuite,
    },
  },
  ...defineVariants({
    type: 'kcu1500-tdet',
    versionBlock: { path: `${TDET_CARD}.AxiPcieCore.AxiVersion`, address: CARD_VERSION_ADDRESS },
    defaultImage: { name: 'DrpTDet', version: TDET_FIRMWARE },
    knownVersions: [TDET_FIRMWARE],
    getVariant: getCardModel,
    createMap,
  }),
};
