import t from 'tap';
import { pulseLevel } from '../../../../devices/blocks/common/pulse-level.ts';

function createContext(sleep: (delayMs: number) => Promise<void>) {
  const levels: number[] = [];
  const set = async (_path: string, level: number) => void levels.push(level);
  return { levels, context: { set, sleep, clock: { scaleMargin: (delayMs: number) => delayMs } } };
}

t.test('an active-low level is 0 during the delay and 1 after it', async (t) => {
  const { levels, context } = createContext(async () => void t.strictSame(levels, [0]));
  await pulseLevel(context, 'Reset', 10, 0);
  t.strictSame(levels, [0, 1]);
});

t.test('an interrupted delay releases the level', async (t) => {
  const { levels, context } = createContext(() => Promise.reject(new Error('aborted')));
  await t.rejects(pulseLevel(context, 'Reset', 10), /aborted/);
  t.strictSame(levels, [1, 0]);
});
