// Addresses are those of XpmReg.vhd at each tag of l2si-xpm.
import t from 'tap';
import { BUILT_IN_RIG } from '../../../../devices/rig/built-in-rig.ts';
import { openCardImage } from '../../../support/images.ts';
import { captureError, openTree } from '../../../support/trees.ts';

const APP = 0x80_0000;
const openXpm = (t, version) => openCardImage(t, 'xpm', 'xpmGenKcu1500', version);

function openRig(t, query, { board = 'xpm', ...options } = {}) {
  const boards = { Encoder: BUILT_IN_RIG.boards.Encoder, Xpm: { board, link: `sim:?${query}` } };
  return openTree(t, {
    rig: { boards, groups: { 2: { rate: '10kHz' } }, receivers: { Encoder: { group: 2 } } },
    ...options,
  });
}

for (const [version, expectedWords] of [
  [0x030d_0300, [0, 0x1234]],
  [0x030d_0500, [0x3400_0000, 0x12]],
  [0x0310_0100, [0x3400_0000, 0x12]],
]) {
  t.test(`stepEnd has the layout of firmware 0x${version.toString(16)}`, async (t) => {
    const { root, link } = await openXpm(t, version);
    await root.XPM.XpmApp.stepEnd1.set(0x1234);
    t.strictSame([link.words.get(APP + 0x218) ?? 0, link.words.get(APP + 0x21c)], expectedWords);
  });
}

for (const [version, path, value, message] of [
  [0x030d_0300, 'XpmApp.stepEnd0', 2 ** 32, /stepEnd0/],
  [0x030d_0400, 'XpmApp.stepEnd0', 1000, /stepEnd0.*3\.13\.4 was released with two layouts/],
  [0x0310_0100, 'XpmApp.Link[1].fullEn', 0, /fullEn/],
  [0x030e_0000, 'SeqEng_0.seqEn', 1, /requires XPM firmware 3\.14\.1/],
  [0x030c_0100, 'TPGMini.ACRateDiv[0]', 1, /requires XPM firmware 3\.13\.1/],
  [0x0309_0100, 'XpmApp.Group[0].l0Master', 1, /requires XPM firmware 3\.11\.1/],
]) {
  t.test(`firmware 0x${version.toString(16)} refuses ${path}=${value}`, async (t) => {
    const { root, link } = await openXpm(t, version);
    t.match((await captureError(root.XPM.node(path).set(value))).message, message);
    t.strictSame(link.getWrites(), []);
  });
}

t.test('blocks that older firmware lacks are not read', async (t) => {
  const { root } = await openXpm(t, 0x030c_0100);
  t.match((await captureError(root.XPM.XpmPathTimer_0.latched.get())).message, /firmware 3\.13\.4/);
  t.match((await captureError(root.XPM.Monitor.Group[0].Accepts.get())).message, /firmware 3\.13\.0/);
});

t.test('bring-up of an unmapped pattern generator is refused before the first write', async (t) => {
  const { root, link } = await openXpm(t, 0x030c_0100);
  t.hasStrict(await captureError(root.XPM.BringUp.exec()), { kind: 'unavailable', path: 'XPM.TPGMini' });
  t.strictSame(link.getWrites(), []);
});

for (const [version, expected] of [
  [0x0310_0000, 0xaa],
  [0x0310_0100, 0xbb],
]) {
  t.test(`firmware 0x${version.toString(16)} reports its upstream address`, async (t) => {
    const { root, link } = await openXpm(t, version);
    link.words.set(APP, 0xaa).set(APP + 0xc, 0xbb);
    t.equal(await root.XPM.XpmApp.UpstreamAddress.get(), expected);
  });
}

for (const [board, query] of [
  ['xpm', 'version=0x030d0300'],
  ['xpm-atca', 'version=0x030d0300'],
  ['xpm', 'version=0x030e0100'],
  ['xpm', 'version=0x03100100'],
  ['xpm', 'image=xpmGenC1100'],
]) {
  t.test(`${board} with ${query} ends a step at its count, from power-on`, async (t) => {
    const root = await openRig(t, query, { board, faults: ['power-on'] });
    await root.RunControl.BringUp.exec();
    await root.RunControl.Step.exec(700);
    t.equal(await root.RunControl.Events.get(), 700);
  });
}

t.test('firmware 3.13.4 refuses a counted step, with triggers off', async (t) => {
  const root = await openRig(t, 'version=0x030d0400');
  t.match((await captureError(root.RunControl.Step.exec(700))).message, /two layouts of stepEnd/);
  t.equal(await root.Xpm.XPM.XpmApp.Group[2].l0En.get(), 0);
});

t.test("configure clears its group's seqMask before it disables the group, and no other group's", async (t) => {
  const writes = [];
  const trace = (entry) => entry.op === 'write' && entry.board === 'Xpm' && writes.push(Number(entry.addr) - APP);
  const root = await openRig(t, 'version=0x03100000', { trace });
  const app = root.Xpm.XPM.XpmApp;
  await app.setAll({ seqMask2: 0x11, seqMask3: 0x22 });
  writes.length = 0;
  await root.RunControl.Configure.exec();
  t.strictSame([await app.seqMask2.get(), await app.seqMask3.get()], [0, 0x22]);
  t.strictSame(writes.filter((offset) => offset === 0x220 || offset === 0x208).slice(0, 2), [0x220, 0x208]);
});
