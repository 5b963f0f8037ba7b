import t from 'tap';
import { type BoardDefinition, device, open, uint } from 'scamp';
import { axiVersion } from 'scamp/blocks';
import { type EmulatedBoard, modelVersion } from 'scamp/emulation';
import { benchFixture } from 'scamp/hil';

const FIRMWARE_VERSION = 0x0102_0000;

class DoublerModel {
  constructor(board: EmulatedBoard) {
    const block = board.getBlock();
    modelVersion(board, block.getBlock('AxiVersion'), { name: 'Doubler', version: FIRMWARE_VERSION });
    block.setValueProvider('Output', () => 2 * block.get('Input'));
  }
}

const map = device('Doubles its input', {
  AxiVersion: axiVersion,
  Input: uint(0x1000, 'Input value'),
  Output: uint(0x1004, 'Twice the input', { access: 'ro' }),
});
const board: BoardDefinition<typeof map> = {
  type: 'doubler',
  rootName: 'Root',
  reach: 'srp',
  map,
  model: { load: async () => DoublerModel },
};

await t.test("a user's board combines a built-in block with its own model", async (t) => {
  await using root = await open({ board, sim: true });
  await root.Input.set(21);
  t.equal(await root.Output.get(), 42);
  t.equal(await root.AxiVersion.FpgaVersion.get(), FIRMWARE_VERSION);
});

await t.test("scamp/hil opens a fixture on a user's board", async (t) => {
  const { root } = await benchFixture(t, { board, sim: true });
  t.equal(await root.node('AxiVersion.FpgaVersion').get(), FIRMWARE_VERSION);
});
