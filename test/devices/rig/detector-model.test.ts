import t from 'tap';
import { xpm } from '../../../devices/boards/xpm/xpm.ts';
import { emulateBoards } from '../../../devices/rig/emulate.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { defineIndexer } from '../../support/detector-board.ts';

const MAX_CUSTOM_BOARDS = 5;
const emulateRig = (definitions) =>
  emulateBoards(definitions, { clock: new VirtualClock('free'), seed: 1, faults: [] });
const defineIndexers = (length: number) => Array.from({ length }, () => defineIndexer());

t.test('each custom board has a separate XPM link', async (t) => {
  const { rig } = await emulateRig([...defineIndexers(2), xpm]);
  t.equal(rig.allocateXpmLink(), 5);
});

t.test('rejects more boards than the XPM has links', async (t) => {
  await t.rejects(emulateRig([...defineIndexers(MAX_CUSTOM_BOARDS + 1), xpm]), /at most 5 custom detector boards/);
});

t.test('rejects a board that has no pipeline', async (t) => {
  await t.rejects(
    emulateRig([{ ...defineIndexer(), pipeline: undefined }]),
    /from defineDetectorBoard; received indexer/,
  );
});
