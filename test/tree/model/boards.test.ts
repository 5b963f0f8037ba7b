import t from 'tap';
import { appendOrigin, formatOrigin, getBoardRoot, getOrigin, getOriginFlags } from '../../../tree/model/boards.ts';

const HARDWARE = { emulated: false, simulated: false };
const EMULATED = { emulated: true, simulated: false };
const SIMULATED = { emulated: false, simulated: true };

t.test('simulated takes precedence over emulated, and emulated over hardware', async (t) => {
  const rigs = [[HARDWARE], [HARDWARE, EMULATED], [EMULATED, SIMULATED]];
  t.strictSame(rigs.map(getOrigin), ['hardware', 'emulated', 'simulated']);
  t.strictSame(rigs.map(getOrigin).map(getOriginFlags), [HARDWARE, EMULATED, SIMULATED]);
});

t.test('hardware has no label', async (t) => {
  t.equal(formatOrigin('hardware'), '');
  t.equal(appendOrigin('time', 'hardware'), 'time');
  t.equal(appendOrigin('time', 'emulated'), 'time (EMULATED)');
});

t.test("getBoardRoot returns the enclosing board, or else the tree's root", async (t) => {
  const root = { info: {} };
  const board = { info: { rootName: 'Root' }, parent: root };
  t.equal(getBoardRoot({ info: {}, parent: board }), board);
  t.equal(getBoardRoot({ info: {}, parent: root }), root);
});
