// The board's regression tests. `scamp hil` adds the generic tests of its registers, its timing link and its runs.
import type { Node } from 'scamp';
import { type Checks, type SuiteFactory, TestRun, addTitlePrefix } from 'scamp/hil';

async function measureMeanCharge(check: Checks, board: Node, gain: string): Promise<number> {
  let totalCharge = 0;
  let eventCount = 0;
  await board.node('Digitizer.Gain').set(gain);
  await TestRun.withConfiguredRun(check, { rate: '10kHz' }, async (run) => {
    await run.addConsumer(board.path || 'Detector', {
      events(batch) {
        for (const charge of batch.getColumn('charge', 'UINT32').subarray(0, batch.count)) totalCharge += charge;
        eventCount += batch.count;
      },
    });
    await run.execCommand('Step', 500);
    await run.execCommand('Stop');
  });
  return totalCharge / eventCount;
}

export const createPhotodiodeSuite: SuiteFactory = (board) => [
  {
    name: addTitlePrefix(board, 'the bias is below the breakdown voltage'),
    run: (check) => check.assertHealthy(board, 'Bias'),
  },
  {
    name: addTitlePrefix(board, 'gain x4 quadruples the charge'),
    needs: ['events'],
    async run(check) {
      const lowGainCharge = await measureMeanCharge(check, board, 'x1');
      const highGainCharge = await measureMeanCharge(check, board, 'x4');
      check.measure('charge ratio', highGainCharge / lowGainCharge, { min: 3.9, max: 4.1 });
    },
  },
];
