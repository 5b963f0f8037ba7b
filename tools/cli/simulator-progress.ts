import { SimulatorClock, type WaitProgress } from '../../tree/base/simulator-clock.ts';
import type { Node } from '../../tree/model/node.ts';
import { printDiagnostic, createProgressReporter } from './output.ts';
import { INTERRUPTED_STATUS, runInterruptibleOperation, isInterruptible } from './shutdown.ts';

const formatMicroseconds = (durationMs: number): string => `${(1000 * durationMs).toFixed(1)} us`;

function formatProgress({ description, elapsedMs, limitMs, hostElapsedMs }: WaitProgress, nowMs: number): string {
  const wait = `${formatMicroseconds(elapsedMs)} of at most ${formatMicroseconds(limitMs)}`;
  const hostSeconds = (hostElapsedMs / 1000).toFixed(0);
  return `Simulated time ${formatMicroseconds(nowMs)}. ${description}: ${wait}, in ${hostSeconds} s...`;
}

/**
 * Runs a command and reports its waits. A command that is not interruptible closes the tree before it exits,
 * since a reply that has no client would block the simulator.
 */
export async function runOnSimulator<T>(root: Node, command: (root: Node) => Promise<T>): Promise<T> {
  using cleanup = new DisposableStack();
  const { clock } = root.tree;
  const { report, end } = createProgressReporter();
  cleanup.defer(end);
  if (clock instanceof SimulatorClock)
    clock.onProgress = (wait) => report(formatProgress(wait, clock.nowMs()), 'progress');
  if (isInterruptible()) return await command(root);
  const closeTreeAndExit = (): void => {
    printDiagnostic("Interrupted. Waiting for the simulator's pending replies.");
    void root.close().finally(() => process.exit(INTERRUPTED_STATUS));
  };
  return await runInterruptibleOperation((signal) => {
    signal.addEventListener('abort', closeTreeAndExit);
    cleanup.defer(() => signal.removeEventListener('abort', closeTreeAndExit));
    return command(root);
  });
}
