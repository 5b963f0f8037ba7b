import t from 'tap';
import { TransitionChecker } from '../../../../devices/daq/readout/transition-checker.ts';
import { COUNT_MASK } from '../../../../devices/timing/partition-word.ts';
import type { TransitionName } from '../../../../devices/timing/transitions.ts';

type Frame = [name: TransitionName, pulseId: number, count: number];

function classifyFrames(...frames: Frame[]): string[] {
  const checker = new TransitionChecker();
  return frames.map(([name, pulseId, count]) =>
    checker.detectRepeat(name, pulseId, count) ? 'repeat' : (checker.checkOrder(name) ?? 'ok'),
  );
}

const SECOND_ENABLE = 'Enable is followed by L1Accept, SlowUpdate or Disable, not Enable';

t.test('the same transition with the next pulse id and the next count is a repeat', async (t) => {
  t.strictSame(classifyFrames(['Enable', 10, 4], ['Enable', 11, 5], ['Disable', 12, 6]), ['ok', 'repeat', 'ok']);
});

t.test('a repeat is detected where the count wraps', async (t) => {
  t.strictSame(classifyFrames(['Disable', 10, COUNT_MASK], ['Disable', 11, 0]), ['ok', 'repeat']);
});

t.test('the same transition in a later bucket, or with another count, is out of order', async (t) => {
  t.strictSame(classifyFrames(['Enable', 10, 4], ['Enable', 12, 5]), ['ok', SECOND_ENABLE]);
  t.strictSame(classifyFrames(['Enable', 10, 4], ['Enable', 11, 6]), ['ok', SECOND_ENABLE]);
});

t.test('a third copy is out of order', async (t) => {
  t.equal(classifyFrames(['Enable', 10, 4], ['Enable', 11, 5], ['Enable', 12, 6])[2], SECOND_ENABLE);
});

t.test('SlowUpdates two buckets apart are distinct', async (t) => {
  t.strictSame(classifyFrames(['SlowUpdate', 10, 4], ['SlowUpdate', 12, 5]), ['ok', 'ok']);
});

t.test('a stream may carry several runs and configurations', async (t) => {
  const names = ['Configure', 'BeginRun', 'EndRun', 'BeginRun', 'EndRun', 'Unconfigure', 'Configure'] as const;
  const results = classifyFrames(...names.map((name, index): Frame => [name, index, index]));
  t.strictSame(new Set(results), new Set(['ok']));
});
