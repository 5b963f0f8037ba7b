import t from 'tap';
import { defineDetectorBoard } from '../../../devices/daq/detector-board.ts';
import { open } from '../../../tools/api/open.ts';
import { command } from '../../../tree/model/index.ts';
import { BOARD_OPTIONS, defineIndexer } from '../../support/detector-board.ts';

const { map, firmware, pipeline, detector } = BOARD_OPTIONS;

const INVALID_OPTIONS: [overrides: object, expected: RegExp][] = [
  [{ firmware: { ...firmware, axiVersion: 'Version' } }, /firmware.axiVersion is invalid: the map has no "Version\./],
  [{ pipeline: { ...pipeline, timingRx: 'Builder' } }, /pipeline.timingRx is invalid/],
  [{ pipeline: { ...pipeline, eventBuilder: 'Timing' } }, /pipeline.eventBuilder is invalid/],
  [{ pipeline: { ...pipeline, channel: 0 } }, /pipeline.channel must be an integer from 1 to 255; received 0/],
  [{ detector: { ...detector, linkKind: 256 } }, /detector.linkKind must be/],
  [{ detector: { ...detector, name: 'a b' } }, /detector.name must match/],
  [{ detector: { ...detector, sample: { bytes: 0 } } }, /sample.bytes must be/],
  [{ map: { ...map, nodes: { ...map.nodes, StartRun: command('', async () => {}) } } }, /StartRun/],
];

for (const [overrides, expected] of INVALID_OPTIONS) {
  t.test(`rejects invalid options with ${expected}`, async (t) => {
    t.throws(() => defineDetectorBoard({ ...BOARD_OPTIONS, ...overrides }), expected);
  });
}

t.test('the identity check accepts only images with the firmware name as a prefix', async (t) => {
  const { judge } = defineIndexer().identity;
  t.equal(judge('IndexerKcu105: Vivado', 3, 0).wrongImage, undefined);
  t.match(judge('HighRateEncoder: Vivado', 3, 0).wrongImage, /does not match the indexer map/);
});

t.test("Initialize stops the run, then calls the map's hook", async (t) => {
  const runStates = [];
  const hooks = { Initialize: async ({ get }) => void runStates.push(await get('RunState')) };
  await using root = await open({
    board: defineDetectorBoard({ ...BOARD_OPTIONS, map: { ...map, hooks } }),
    sim: true,
  });
  await root.StartRun.exec();
  await root.node('Initialize').exec();
  t.strictSame(runStates, [false]);
});
