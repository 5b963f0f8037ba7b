import t from 'tap';
import { getXpmAddress } from '../../../../devices/blocks/xpm/xpm-bring-up.ts';
import { getValues, openEmulatedBoards } from '../../../support/emulated-rig.ts';

async function bringUp(t, type: string, usRxEnable: number) {
  const { rig, roots } = await openEmulatedBoards(t, [type], { faults: ['power-on'] });
  rig.xpm.board.getBlock('XPM.XpmApp').put('usRxEnable', usRxEnable);
  await roots[0].XPM.BringUp.exec(3);
  return { rig, xpm: roots[0].XPM };
}

for (const type of ['xpm', 'xpm-atca']) {
  t.test(`bring-up of an ${type} starts every link, and numbers the slowest marker 0`, async (t) => {
    const { rig, xpm } = await bringUp(t, type, 0);
    t.strictSame(
      await getValues(xpm, ['XpmApp.Link[7].txReady', 'XpmApp.Link[7].fullEn', 'TPGMini.FixedRateDiv[0]']),
      [1, 1, 910_000],
    );
    t.equal(rig.xpm.address, getXpmAddress(3));
  });
}

t.test('bring-up of a KCU1500 loops the generator back', async (t) => {
  const { xpm } = await bringUp(t, 'xpm', 0);
  t.equal(await xpm.DevReset.simLoopback.get(), 2);
});

t.test('bring-up does not program the pattern of an XPM with upstream timing', async (t) => {
  const { xpm } = await bringUp(t, 'xpm-atca', 1);
  t.equal(await xpm.node('TPGMini.FixedRateDiv[0]').get(), 1);
});
