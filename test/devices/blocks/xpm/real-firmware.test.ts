// Behavior of upstream's VHDL that no recording covers. Most tests use plain memory, which is independent of the maps.
import t from 'tap';
import { open } from '../../../../tools/api/open.ts';
import { createMemoryLink } from '../../../support/memory.ts';
import { captureError } from '../../../support/trees.ts';

async function openExclusive(t, options) {
  const root = await open({ exclusive: true, force: true, ...options });
  t.after(() => root.close());
  return root;
}

t.test('receivers receive their port only after bring-up sets the XPM address', async (t) => {
  const root = await openExclusive(t, { sim: true, faults: ['power-on'] });
  const id = root.Tdet.find('**.XpmMessageAligner.RxId')[0];
  await root.RunControl.BringUp.exec();
  t.equal(await id.get(), 0xff00_0001);
  await root.Xpm.XPM.BringUp.exec(3);
  t.equal(await id.get(), 0xff03_0001);
});

t.test("an XPM with upstream timing names its rates by that timing, and not by its idle generator's", async (t) => {
  const read1HzMarker = async (hasUpstreamTiming) => {
    const link = createMemoryLink({ 0x8000_0004: hasUpstreamTiming << 25 });
    const { XPM } = await openExclusive(t, { board: 'xpm-atca', link });
    link.words.set(XPM.TPGMini.FixedRateDiv[0].info.address, 1);
    await XPM.XpmApp.Group[0].Rate.set('1Hz');
    return XPM.XpmApp.Group[0].l0RateSel.get();
  };
  t.strictSame([await read1HzMarker(1), await read1HzMarker(0)], [0, 6]);
});

t.test("an empty cage, whose bytes all read as I2C's failure code, has no module and no power reading", async (t) => {
  const cage = Object.fromEntries(Array.from({ length: 256 }, (_, byte) => [0x7_0400 + 4 * byte, 1]));
  const [module] = (await openExclusive(t, { board: 'xpm', link: createMemoryLink(cage) })).XPM.AxiPcieCore.Qsfp;
  t.strictSame([await module.Identifier.get(), await module.Present.get()], [1, false]);
  t.match((await captureError(module.RxPower[0].get())).message, /No module responds/);
});
