import t from 'tap';
import { openCardImage } from '../../../support/images.ts';
import { captureError, openTree } from '../../../support/trees.ts';

const TDET = 'PcieControl.DevKcu1500';

for (const [board, image, path, message] of [
  ['xpm', 'xpmC1100', 'XPM.AxiPcieCore.Si570.Frequency', /C1100.*no Si570/],
  ['xpm', 'xpmGenC1100', 'XPM.AxiPcieCore.Qsfp[0].Identifier', /C1100/],
  ['kcu1500-tdet', 'DrpTDetC1100', `${TDET}.I2CBus.Si570.Frequency`, /C1100.*no Si570/],
  ['kcu1500-pgp4', 'XilinxVariumC1100Pgp4_6Gbps', 'AxiPcieCore.Qsfp[1].Identifier', /C1100/],
  ['kcu1500-pgp4', 'XilinxAlveoU200Pgp4_6Gbps', 'AxiPcieCore.AxiSysMonUltraScale.Temperature', /UltraScale\+/],
  ['kcu1500-lcls2-pgp4', 'Lcls2XilinxC1100Pgp4_6Gbps', 'DevPcie.AxiPcieCore.Qsfp[0].Identifier', /C1100/],
  ['kcu1500-lcls2-pgp4', 'Lcls2SlacPgpCardG4Pgp4_6Gbps', 'DevPcie.AxiPcieCore.Qsfp[0].Identifier', /PgpCardG4/],
]) {
  t.test(`${image} refuses ${path} without a write`, async (t) => {
    const { root, link } = await openCardImage(t, board, image, 0x0310_0000);
    const error = await captureError(root.node(path).get());
    t.equal(error.kind, 'unavailable');
    t.match(error.message, message);
    t.strictSame(link.getWrites(), []);
  });

  t.test(`the emulated ${image} has no error finding, and every available value reads`, async (t) => {
    const root = await openTree(t, { board, link: `sim:?image=${image}` });
    t.strictSame(
      (await root.readAll()).flatMap(({ error }) => error?.message ?? []),
      [],
    );
    const [{ identity, findings }] = await root.boards();
    t.equal(identity.image, image);
    t.strictSame(
      findings.filter(({ severity }) => severity !== 'ok'),
      [],
    );
  });
}

t.test("an XPM's bring-up on a C1100 writes neither the I2C proxy nor the loopback", async (t) => {
  const addresses = [];
  const trace = ({ op, addr }) => op === 'write' && addresses.push(Number(addr));
  const { XPM } = await openTree(t, { board: 'xpm', link: 'sim:?image=xpmC1100', faults: ['power-on'], trace });
  await XPM.BringUp.exec();
  t.equal(Math.min(...addresses), 0x80_0000);
  t.equal(await XPM.DevReset.simLoopback.get(), 0);
  t.equal(await XPM.XpmApp.Link[0].txReady.get(), 1);
});

t.test("TDet's bring-up on a C1100 passes with a correct reference clock", async (t) => {
  const root = await openTree(t, { board: 'kcu1500-tdet', link: 'sim:?image=DrpTDetC1100', faults: ['power-on'] });
  await root.BringUp.exec();
  t.equal(await root.node(`${TDET}.TDetTiming.TimingFrameRx.RxLinkUp`).get(), 1);
});

t.test("TDet's bring-up on a C1100 refuses a stopped reference clock without a write", async (t) => {
  const { root, link } = await openCardImage(t, 'kcu1500-tdet', 'DrpTDetC1100', 0x0503_0000);
  t.match((await captureError(root.BringUp.exec())).message, /0\.0 MHz, and cannot be programmed.*no Si570/);
  t.strictSame(link.getWrites(), []);
});
