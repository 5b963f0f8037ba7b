import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { Card } from '../../../../tree/transport/pcie/card.ts';
import { LaneBus } from '../../../../tree/transport/pcie/lane-bus.ts';
import { openPcieLink } from '../../../../tree/transport/pcie/pcie-link.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { createMockLibc, replaceSystemCalls } from './mock-libc.ts';

async function openLink(t, reach: 'card' | 'srp') {
  const { driver, libc } = createMockLibc();
  const poll = () => ({ start() {}, stop() {}, close() {} });
  // Without address space, a data stream fails before it starts a worker.
  await replaceSystemCalls(t, { ...libc, poll, mmap: () => -1, getPageBytes: () => 4096 });
  const device = createTemporaryDirectory(t)('card', '');
  const link = await openPcieLink(`pcie:${device}`, { clock: new VirtualClock('manual'), timeoutMs: 100, reach });
  t.after(() => link.close());
  return { driver, device, link };
}

t.test("a link to the card's registers claims no destination", async (t) => {
  const { driver, device, link } = await openLink(t, 'card');
  t.type(link.bus, Card);
  t.equal(link.bus.path, device);
  t.equal(driver.claimMasks.length, 0);
});

t.test('a link to a board on a lane claims one destination', async (t) => {
  const { driver, link } = await openLink(t, 'srp');
  t.type(link.bus, LaneBus);
  t.equal(driver.claimMasks.length, 1);
});

for (const [channel, lane] of [
  [256, 0],
  [-1, 0],
  [0.5, 0],
  [0, 8],
]) {
  t.test(`VC ${channel} of lane ${lane} is out of range`, async (t) => {
    const { link } = await openLink(t, 'card');
    await t.rejects(link.openStream(channel, lane), /A card has lanes 0 to 7 and VCs 0 to 255/);
  });
}

t.test('a stream that cannot reserve addresses fails, and closes its descriptor', async (t) => {
  const { driver, link } = await openLink(t, 'card');
  await t.rejects(link.openStream(0, 0), /No address space/);
  await t.rejects(link.openStream(255, 7), /No address space/);
  t.equal(driver.openDescriptors.size, 1);
});

t.test('a closed link opens no stream', async (t) => {
  const { link } = await openLink(t, 'card');
  await link.close();
  await t.rejects(link.openStream(0), { reason: 'The link was closed.' });
});
