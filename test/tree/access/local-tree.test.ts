import t from 'tap';
import { buildTree, getDeclaredResources, getLocalBoard } from '../../../tree/access/index.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { device } from '../../../tree/model/devices.ts';
import { RO, uint } from '../../../tree/model/fields.ts';
import { WHOLE_BOARD } from '../../../tree/model/resources.ts';
import { command, local } from '../../../tree/model/software.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';

t.test(
  'close aborts commands, then runs every close callback in reverse order, and throws the first error',
  async (t) => {
    const steps: string[] = [];
    const createFailingStep = (name: string) => () => {
      steps.push(name);
      throw new Error(name);
    };
    const run = async ({ onClose, sleep }) => {
      onClose(createFailingStep('first'));
      onClose(createFailingStep('second'));
      await sleep(1).catch(({ kind }) => steps.push(kind));
    };
    const root = await buildTree('Root', device('', { Run: command('', run) }), new VirtualClock('manual'), () =>
      steps.push('afterClose'),
    );
    void root.Run.exec();
    await t.rejects(root.close(), /second/);
    t.strictSame(steps, ['link-lost', 'second', 'first', 'afterClose']);
  },
);

t.test("the caller's signal aborts a command, or prevents its start", async (t) => {
  let startCount = 0;
  const { root } = await openMemoryBoard(t, { Run: command('', ({ sleep }) => sleep(++startCount)) });
  const controller = new AbortController();
  const execution = root.Run.exec(undefined, controller);
  controller.abort(new Error('Canceled.'));
  await t.rejects(execution, /Canceled/);
  await t.rejects(root.Run.exec(undefined, controller), /Canceled/);
  t.equal(startCount, 1);
});

t.test('watch requires an open tree, a period of at least 1 ms and reads without side effects', async (t) => {
  const nodes = {
    Gain: uint(0, ''),
    Fifo: uint(4, '', { ...RO, effect: 'fifo' }),
    Output: uint(8, '', { access: 'wo' }),
  };
  const { root } = await openMemoryBoard(t, nodes);
  const watchPath = (path: string, periodMs = 1) => root.watch([path], () => {}, { periodMs });
  t.doesNotThrow(() => watchPath('Gain'));
  t.throws(() => watchPath('Gain', 0.9), /at least 1; received 0\.9/);
  t.throws(() => watchPath('Fifo'), /cannot be polled/);
  t.throws(() => watchPath('Output'), /write-only/);
  await root.close();
  t.throws(() => watchPath('Gain'), { kind: 'link-lost' });
});

t.test('a software array has no element nodes', async (t) => {
  const { root } = await openMemoryBoard(t, { List: local('', [1, 2], { length: 2 }) });
  t.throws(() => root.node('List[0]'), /software array/);
});

t.test('only a device has a board and declared resources', async (t) => {
  const { root, board } = await openMemoryBoard(t, {
    Gain: uint(0, ''),
    Dynamic: device('', {}, { resources: () => [] }),
  });
  t.equal(getLocalBoard(root), board);
  t.equal(getLocalBoard(root.Gain), undefined);
  t.strictSame([root, root.Gain, root.Dynamic].map(getDeclaredResources), [[WHOLE_BOARD], [], []]);
});
