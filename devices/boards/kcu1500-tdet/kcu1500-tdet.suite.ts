// Regression suite for TDet's FIFO backpressure and the XPM's dead time while the DMA reader is stalled.
import type { SuiteFactory } from '../../regression/suite.ts';
import { MessageMode, Transition } from '../../timing/transitions.ts';
import { bypassClaim } from '../../../tree/access/claim.ts';
import { pollUntil } from '../../../tree/base/deadline.ts';
import type { Node } from '../../../tree/model/index.ts';
import type { Checks } from '../../regression/checks.ts';
import { UNSCALED } from '../../regression/scale.ts';
import { type Test, addTitlePrefix } from '../../regression/test.ts';
import { TestRun, listSources } from '../../daq/test-run.ts';

const { fillTimeoutMs, settleMs, stallWindowMs } = UNSCALED;

interface StalledReadout {
  readonly buffer: Node;
  readonly group: number;
  readonly xpm: Node;
  /** XPM link node that the board is connected to. */
  readonly link: Node;
}

/**
 * Waits until the `triggers` counter stops incrementing. Triggers arrive in bursts until the buffers downstream of the
 * FIFO are also full.
 */
async function waitUntilTriggersStop(check: Checks, triggers: Node<number>): Promise<void> {
  await pollUntil(triggers.tree.clock, { timeoutMs: fillTimeoutMs }, async () => {
    const before = await triggers.get();
    await check.sleep(stallWindowMs);
    return (await triggers.get()) === before;
  });
}

async function runWithStalledReader(
  check: Checks,
  board: Node,
  xpm: Node,
  operation: (readout: StalledReadout) => Promise<void>,
): Promise<void> {
  await TestRun.withConfiguredRun(check, { rate: '929kHz' }, async (run) => {
    const enabled = await board.readAll(['**.TriggerEventBuffer[*].MasterEnable']);
    const buffer = enabled.find(({ value }) => value)!.node.parent!;
    const port = (await buffer.node<number>('../XpmMessageAligner.RxId').get()) & 0xff;
    const group = await buffer.node<number>('Partition').get();
    const link = xpm.node(`Link[${port}]`);
    const threshold = await buffer.node<number>('PauseThreshold').get();
    check.measure('pause threshold', threshold, { min: 1 });
    const release = await run.stallReader(board.name);
    await run.execCommand('Start');
    try {
      await buffer
        .node<number>('FifoWrCnt')
        .waitFor((count) => count >= threshold, { timeoutMs: fillTimeoutMs, signal: check.signal });
      await waitUntilTriggersStop(check, buffer.node<number>('TriggerCount'));
      // The test cases inject faults with register writes that are otherwise rejected during a run.
      await bypassClaim(board.tree, () => operation({ buffer, group, xpm, link }));
    } finally {
      release();
      await run.control.node('Transition').exec('reset');
    }
  });
}

async function overflowFifo(check: Checks, { link }: StalledReadout): Promise<void> {
  const mask = await link.node('fullMask').get();
  await link.node('fullMask').set(0);
  await check.sleep(settleMs).finally(() => link.node('fullMask').set(mask));
}

const CASES: Record<string, (check: Checks, readout: StalledReadout) => Promise<void>> = {
  'a full FIFO pauses': (check, { buffer }) =>
    check.assertNodeValue(buffer.node('XpmPause'), true, 'with its reader stalled'),
  async 'the XPM heeds a pause with dead time, so nothing overflows'(check, { buffer }) {
    check.measure('triggers before the pause', await buffer.node<number>('TriggerCount').get(), { min: 1 });
    await check.assertUnchanged([buffer.node('TriggerCount')], 'in dead time', () => check.sleep(settleMs));
    await check.assertNodeValue(buffer.node('XpmOverflow'), false);
  },
  async 'with dead time off, the overflow of the FIFO is latched'(check, readout) {
    await overflowFifo(check, readout);
    await check.assertNodeValue(readout.buffer.node('XpmOverflow'), true, 'after the FIFO overflowed');
  },
  async 'ClearReadout empties the FIFO, and clears its overflow'(check, readout) {
    const { buffer, xpm, group } = readout;
    await overflowFifo(check, readout);
    await check.assertNodeValue(buffer.node('XpmOverflow'), true, 'before ClearReadout');
    await xpm.node('groupL0Disable').set(1 << group);
    await xpm.node(`Group[${group}].msgHdr`).set(Transition.ClearReadout | MessageMode.forced);
    await xpm.node('groupMsgInsert').set(1 << group);
    await check.sleep(settleMs);
    await check.assertNodeValue(buffer.node('FifoWrCnt'), 0, 'after ClearReadout');
    await check.assertNodeValue(buffer.node('XpmOverflow'), false, 'after ClearReadout');
  },
};

export const createBackPressureSuite: SuiteFactory = (board, { root, xpm, scale }) => {
  if (!listSources(root).includes(board.name)) return [];
  return Object.entries(CASES).map(([name, operation]): Test => ({
    name: addTitlePrefix(board, name),
    needs: ['events', 'xpm'],
    durationMs: scale.backPressureRunMs,
    run: (check) => runWithStalledReader(check, board, xpm!, (readout) => operation(check, readout)),
  }));
};
