import t from 'tap';
import { FACTORY_MHZ } from '../../../../devices/blocks/i2c/si570.ts';
import { XPM_REGISTER_CLOCK_HZ } from '../../../../devices/blocks/xpm/xpm-app.ts';
import { XPM_STATUS_CHANNEL, decodeXpmStatus } from '../../../../devices/timing/xpm-status.ts';
import { getFrame } from '../../../../tree/transport/link.ts';
import { openEmulatedBoards } from '../../../support/emulated-rig.ts';

const PERIOD_MS = 10;

/** Returns the monitor packets of the first 3.5 periods. */
async function collectPackets(t, monStreamEnable: number) {
  const { clock, links, roots } = await openEmulatedBoards(t, ['xpm', 'kcu1500-tdet']);
  await roots[0].XPM.XpmApp.setAll({
    monStreamPeriod: Math.round((XPM_REGISTER_CLOCK_HZ * PERIOD_MS) / 1000),
    monStreamEnable,
  });
  const packets: object[] = [];
  const stream = await links[0].openStream(XPM_STATUS_CHANNEL);
  stream.receive((batch) => void packets.push(decodeXpmStatus(getFrame(batch, 0))));
  await clock.sleep(3.5 * PERIOD_MS);
  await stream.close();
  return packets;
}

t.test('a numbered monitor packet is sent each period', async (t) => {
  t.strictSame(
    (await collectPackets(t, 1)).map(({ number }) => number),
    [1, 2, 3],
  );
});

t.test('no packet is sent while monStreamEnable is 0', async (t) => {
  t.strictSame(await collectPackets(t, 0), []);
});

t.test('a packet distinguishes a connected, an unconnected and a nonexistent link', async (t) => {
  const [{ links }] = await collectPackets(t, 1);
  t.strictSame(
    [1, 5, 13].map((index) => [links[index].txReady, links[index].rxReady]),
    [
      [true, true],
      [true, false],
      [false, false],
    ],
  );
});

t.test('the timing logic stops while clearTimingPhyReset is 0', async (t) => {
  const { rig, roots } = await openEmulatedBoards(t, ['xpm']);
  t.equal(rig.xpm.app.running.on, true);
  await roots[0].XPM.DevReset.clearTimingPhyReset.set(0);
  t.equal(rig.xpm.app.running.on, false);
});

t.test('the timing logic stops if the Si570 is not at the timing frequency', async (t) => {
  const { rig, roots } = await openEmulatedBoards(t, ['xpm']);
  await roots[0].XPM.AxiPcieCore.Si570.Program.exec(FACTORY_MHZ);
  t.equal(rig.xpm.app.running.on, false);
});

t.test('no packet is generated while the stream is closed', async (t) => {
  const { clock, roots } = await openEmulatedBoards(t, ['xpm']);
  const { XpmApp: app } = roots[0].XPM;
  await app.monStreamPeriod.set(XPM_REGISTER_CLOCK_HZ >>> 4);
  await clock.sleep(200);
  t.equal(await app.monStreamId.get(), 0);
});

t.test('the timing logic of an ATCA XPM runs from the start', async (t) => {
  t.equal((await openEmulatedBoards(t, ['xpm-atca'])).rig.xpm.app.running.on, true);
});
