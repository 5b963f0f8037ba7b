import { type Context, perDevice } from '../../../tree/model/index.ts';

/** The interval between two samples. Below `min`, link jitter dominates. Above `max`, the previous sample is stale. */
const BASELINE_MS = { min: 20, max: 2000 };

interface Sample {
  readonly counts: number;
  readonly timeMs: number;
}

const getState = perDevice((): { previous?: Sample } => ({}));

/** Returns counts per second. Reuses the previous call's sample if it is recent, and otherwise reads twice. */
export async function measureCountRate(context: Context): Promise<number> {
  const { get, clock, signal } = context;
  const readSample = async (): Promise<Sample> => {
    await clock.synchronize();
    return { counts: await get<number>('Position'), timeMs: clock.nowMs() };
  };
  const state = getState(context);
  const previous =
    state.previous && clock.nowMs() - state.previous.timeMs <= BASELINE_MS.max ? state.previous : await readSample();
  const waitMs = previous.timeMs + clock.scaleMargin(BASELINE_MS.min) - clock.nowMs();
  if (waitMs > 0) await clock.sleep(waitMs, signal);
  const current = await readSample();
  state.previous = current;
  return (1000 * ((current.counts - previous.counts) | 0)) / (current.timeMs - previous.timeMs);
}
