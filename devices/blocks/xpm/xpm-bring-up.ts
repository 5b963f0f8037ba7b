import { UnavailableError } from '../../../tree/base/errors.ts';
import { type Context, type Node, WHOLE_BOARD, command } from '../../../tree/model/index.ts';
import { pulseLevel } from '../common/pulse-level.ts';
import { TIMING_CLOCK_MHZ } from '../i2c/si570.ts';
import type { CardModel } from '../pcie-core/card-model.ts';
import { TICKS_PER_BUCKET } from '../../timing/buckets.ts';
import { getAcDivisors, getFixedDivisors } from '../../timing/rates.ts';

const OPTIONS = {
  confirm: 'This stops timing for every experiment on this XPM.',
  resources: [WHOLE_BOARD],
  argument: { type: 'uint', min: 0, max: 255, optional: true, description: "the XPM's number, 0 by default" },
} as const;
const PLL_RESET_MS = 10;
const DIVISOR_OF_35_KHZ = 26;
const NEAR_END_LOOPBACK = 2;

const getLinks = ({ device }: Context): Node[] => device.find('XpmApp.Link[*]', { everywhere: true });

/** Throws, before the first write, if a block that bring-up programs is unavailable. */
async function assertBlocksAvailable(context: Context): Promise<void> {
  const assertNodeAvailable = (node: Node): void => {
    if (node.info.unavailable) throw new UnavailableError(node.info.unavailable, node);
  };
  assertNodeAvailable(getLinks(context)[0]);
  const generator = context.device.node('TPGMini');
  if (generator.info.unavailable && !(await context.get('XpmApp.usRxEnable'))) assertNodeAvailable(generator);
}

/**
 * Returns the XPM's address. Each link broadcasts this address shifted left by 4 bits, with the link index in bits 3:0.
 */
export const getXpmAddress = (number: number): number => 0x0ff0_0000 | (number << 12);

/**
 * Initializes the links, which power up with all four resets asserted, pause inputs disabled, and no broadcast address.
 */
async function startLinks(context: Context, number: number): Promise<void> {
  for (const link of getLinks(context)) {
    for (const pll of ['txPllReset', 'rxPllReset'])
      await pulseLevel(context, `XpmApp.${link.name}.${pll}`, PLL_RESET_MS);
    await link.setAll({ fullMask: 0, loopback: 0, fullEn: 1, txReset: 0, rxReset: 0 });
  }
  await context.set('XpmApp.paddr', getXpmAddress(number));
  await context.set('XpmApp.monStreamEnable', 1);
}

/** Programs the marker dividers with the numbering that the DAQ uses. */
async function programPattern({ device, get }: Context): Promise<void> {
  if (await get('XpmApp.usRxEnable')) return;
  const fixed = [...getFixedDivisors('slowest-first'), DIVISOR_OF_35_KHZ];
  await device
    .node('TPGMini')
    .setAll([
      ['BaseControl', TICKS_PER_BUCKET],
      ...fixed.map((divisor, marker) => [`FixedRateDiv[${marker}]`, divisor] as const),
      ...getAcDivisors('slowest-first').map((divisor, marker) => [`ACRateDiv[${marker}]`, divisor] as const),
      ['ACRateReload', 1],
      ['RateReload', 1],
    ]);
}

async function bringUpCard(card: CardModel, context: Context, number = 0): Promise<void> {
  const { set, exec, sleep } = context;
  const isKcu1500 = card === 'KCU1500';
  await assertBlocksAvailable(context);
  await set('DevReset.clearTimingPhyReset', 1);
  // A C1100's reference clock is a Si5394, which the firmware configures at power-up.
  if (isKcu1500) {
    await exec('AxiPcieCore.Si570.Program', TIMING_CLOCK_MHZ);
    await sleep(context.clock.scaleMargin(100));
    await exec('UsTiming.C_RxReset');
  }
  await startLinks(context, number);
  await programPattern(context);
  await pulseLevel(context, 'DevReset.clearTimingPhyReset', 1, 0);
  await sleep(context.clock.scaleMargin(1000));
  // On a C1100 this value would replace the upstream timing with that of the internal generator.
  if (isKcu1500) await set('DevReset.simLoopback', NEAR_END_LOOPBACK);
}

async function bringUpAtca(context: Context, number = 0): Promise<void> {
  await assertBlocksAvailable(context);
  await startLinks(context, number);
  await programPattern(context);
}

export const defineCardBringUp = (card: CardModel) =>
  command(
    'Initializes the XPM after power-on: starts the clock, the pattern and every link',
    (context: Context, number?: number) => bringUpCard(card, context, number),
    OPTIONS,
  );

export const atcaBringUp = command(
  "Starts the pattern and every link. The carrier's clock chips and link equalizers must already be configured",
  bringUpAtca,
  OPTIONS,
);
