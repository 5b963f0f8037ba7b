import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { RefusedError } from '../../../tree/base/errors.ts';
import { device, strobe, uint } from '../../../tree/model/index.ts';

async function openWithHook(t, hook) {
  const fields = { Low: uint(0, '', { bits: 4 }), Gain: uint(0, '', { bit: 4, bits: 4 }), Fire: strobe(4, '') };
  const root = await open({ sim: true, board: device('', fields, { beforeWrite: { Gain: hook, Fire: hook } }) });
  t.after(() => root.close());
  return root;
}

t.test('a hook sees the new value and the old register, for a set, a batch and a command', async (t) => {
  const calls = [];
  const root = await openWithHook(t, async ({ device: parent }, { value, readField }) =>
    calls.push([value, await readField(parent.node('Gain'))]),
  );
  await root.Gain.set(3);
  await root.Low.set(9);
  await root.setAll({ Low: 1, Gain: 7 });
  await root.Fire.exec();
  t.strictSame(calls, [
    [3, 0],
    [7, 3],
    [1, 7],
  ]);
});

t.test('a hook that throws prevents the write', async (t) => {
  const root = await openWithHook(t, () => Promise.reject(new RefusedError('Refused by the hook.')));
  await t.rejects(root.Gain.set(3), { kind: 'refused', path: 'Gain' });
  t.equal(await root.Gain.get(), 0);
});
