import t from 'tap';
import { formatVersion } from '../../../../devices/blocks/version/image-variants.ts';
import { xpm } from '../../../../devices/boards/xpm/xpm.ts';
import { open } from '../../../../tools/api/open.ts';
import { openCardImage, setImage } from '../../../support/images.ts';
import { createMemoryLink } from '../../../support/memory.ts';
import { captureError } from '../../../support/trees.ts';

async function reloadImage(t, name, version) {
  const { root, link } = await openCardImage(t, 'xpm', 'xpmKcu1500', 0x0310_0000);
  await root.boards();
  link.status.lose('The FPGA is reloading.');
  setImage(link, 0x2_0000, name, version);
  link.status.regain();
  return { root, link };
}

t.test('writes are refused after a reload to an image with other registers', async (t) => {
  const { root, link } = await reloadImage(t, 'xpmKcu1500', 0x030d_0300);
  const error = await captureError(root.XPM.XpmApp.stepEnd0.set(1000));
  t.equal(error.kind, 'refused');
  t.match(error.message, /3\.13\.3.*Open it again/);
  t.strictSame(link.getWrites(), []);
});

t.test('writes continue after a reload to an image with the same registers', async (t) => {
  const { root, link } = await reloadImage(t, 'xpmGenKcu1500', 0x030f_0000);
  await root.XPM.XpmApp.stepEnd0.set(0x100);
  t.equal(link.words.get(0x80_0214), 1);
});

t.test('a board that was unreachable at open is not written with the default map of another variant', async (t) => {
  const link = createMemoryLink();
  setImage(link, 0, 'xpm', 0x030d_0300);
  link.status.lose('No response.');
  link.before = () => {
    if (link.status.error) throw link.status.error;
  };
  const root = await open({ board: 'xpm-atca', link });
  t.after(() => root.close());
  link.status.regain();
  const error = await captureError(root.XPM.XpmApp.stepEnd0.set(1000));
  t.equal(error.kind, 'refused');
  t.match(error.message, /Open it again/);
});

for (const [board, link, message] of [
  ['xpm', 'sim:?image=DrpTDet', /image must name a target of xpm/],
  ['xpm', 'sim:?version=3.16', /version must be an integer/],
  ['xpm', 'sim:?card=C1100', /no option .card./],
  ['xpm', 'sim:xpm', /A sim link must be/],
  ['encoder-kcu105', 'sim:?version=1', /has one image/],
]) {
  t.test(`${board} refuses the link ${link}`, async (t) => {
    const error = await captureError(open({ board, link }));
    t.equal(error.kind, 'input');
    t.match(error.message, message);
  });
}

t.test('formatVersion omits the fourth byte only if it is 0', async (t) => {
  t.strictSame([0x0310_0100, 0x0310_0002].map(formatVersion), ['3.16.1', '3.16.0.2']);
});

t.test('a variant is selected by the version and by the build stamp up to its colon', async (t) => {
  const link = createMemoryLink();
  setImage(link, 0x2_0000, 'xpmC1100', 0x030d_0300);
  const addresses: number[] = [];
  const map = await xpm.fit(async (address) => {
    addresses.push(address);
    return link.words.get(address) ?? 0;
  });
  t.match(map.nodes.MapVariant.get(), /C1100/);
  t.strictSame(
    addresses.filter((address) => address >= 0x2_0800 && address < 0x2_0900),
    [0x2_0800, 0x2_0804, 0x2_0808],
  );
});
