import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { registry } from '../../../tools/api/registry.ts';
import { at, device } from '../../../tree/model/index.ts';

const BLOCK_ADDRESS = 0x10_0000;
/** A register that identifies each block. */
const REGISTER_PATHS = {
  'axi-version': 'ScratchPad',
  pgp4: 'RxStatus.LinkReady',
  'quadrature-counter': 'Position',
  'system-monitor': 'Temperature',
  'timing-receiver': 'FidCount',
  'trigger-buffer': 'PauseThreshold',
};

/** Loads a block with 2 as the value of each required parameter. */
const loadBlock = ({ load, parameters = {} }) =>
  load(Object.fromEntries(Object.entries(parameters).map(([name, parameter]) => [name, parameter.default ?? 2])));

const openBlock = async (name) =>
  open({
    board: device('A board', { Block: at(BLOCK_ADDRESS, await loadBlock(registry.blocks.findEntry(name))) }),
    sim: true,
  });

for (const name of registry.blocks.listNames()) {
  t.test(`the block ${name} is placed at its offset in a map`, async (t) => {
    await using root = await openBlock(name);
    const addresses = root
      .find('**', { everywhere: true })
      .flatMap(({ info }) => (info.kind === 'field' ? info.address : []));
    t.equal(Math.min(...addresses) >>> 20, BLOCK_ADDRESS >>> 20);
  });
}

t.test('each name loads the corresponding block', async (t) => {
  for (const [name, path] of Object.entries(REGISTER_PATHS)) {
    await using root = await openBlock(name);
    t.equal(root.node(`Block.${path}`).path, `Block.${path}`);
  }
});
