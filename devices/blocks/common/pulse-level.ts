import type { Context } from '../../../tree/model/index.ts';

/** Sets a one-bit field to `active` for `delayMs`, and deasserts it even if the wait is interrupted. */
export async function pulseLevel(
  { set, sleep, clock }: Context,
  path: string,
  delayMs: number,
  active = 1,
): Promise<void> {
  await set(path, active);
  await sleep(clock.scaleMargin(delayMs)).finally(() => set(path, 1 - active));
}
