import { renameSync } from 'node:fs';
import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { Card } from '../../../../tree/transport/pcie/card.ts';
import { Ioctl } from '../../../../tree/transport/pcie/datadev-abi.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { createMockLibc } from './mock-libc.ts';

const FIRST_ADDRESS = 0x1_0000;
const LAST_ADDRESS = 0xff_fffc;
const FIRMWARE_VERSION = 0x2_0000;
const POLL_INTERVAL_MS = 100;
const FIRST_RETRY_MS = 50;

async function openCard(t, driverState = {}) {
  const clock = new VirtualClock('manual');
  const createFile = createTemporaryDirectory(t);
  const { driver, libc } = createMockLibc();
  Object.assign(driver, driverState);
  return { clock, driver, libc, createFile, card: await Card.open(libc, createFile('card', ''), clock) };
}

t.test('only aligned addresses within BAR0 and above the DMA engine are accessible', async (t) => {
  const { card, driver } = await openCard(t);
  card.write(FIRST_ADDRESS, Uint32Array.of(1, 2));
  t.strictSame(card.read(FIRST_ADDRESS, 2), Uint32Array.of(1, 2));
  t.equal(driver.registers.has(FIRST_ADDRESS + 8), false);
  t.strictSame(card.read(LAST_ADDRESS, 1), Uint32Array.of(0));
  for (const address of [FIRST_ADDRESS - 4, FIRST_ADDRESS + 2, LAST_ADDRESS])
    t.throws(() => card.read(address, 2), { kind: 'bus' });
});

t.test('one register of all ones is a value, and not a removal', async (t) => {
  const { card } = await openCard(t);
  card.write(FIRMWARE_VERSION, Uint32Array.of(0xffff_ffff));
  t.strictSame(card.read(FIRMWARE_VERSION, 1), Uint32Array.of(0xffff_ffff));
});

t.test('a read of a removed card fails, and closes the descriptor', async (t) => {
  const { clock, card, driver } = await openCard(t);
  driver.isRemoved = true;
  t.throws(() => card.read(FIRST_ADDRESS, 1), { kind: 'link-lost' });
  t.match(card.status.error?.reason, /all ones/);
  await clock.advance(0);
  t.equal(driver.openDescriptors.size, 0);
});

t.test('a failed write to a present card is a bus error', async (t) => {
  const { card, driver } = await openCard(t);
  driver.results.set(Ioctl.writeRegister, -1);
  t.throws(() => card.write(FIRST_ADDRESS, Uint32Array.of(1)), { kind: 'bus' });
  t.equal(card.status.error, undefined);
});

t.test('an unresponsive card opens with its status down, and connects later', async (t) => {
  const { clock, card, driver } = await openCard(t, { isRemoved: true });
  t.equal(card.status.error?.kind, 'link-lost');
  driver.isRemoved = false;
  await clock.advance(FIRST_RETRY_MS);
  t.strictSame([card.status.error, card.imageName, driver.openDescriptors.size], [undefined, 'Pgp4', 1]);
});

t.test('a missing card fails to open', (t) => t.rejects(openCard(t, { openErrno: 2 }), { kind: 'unavailable' }));

t.test('the poll detects a replaced device file', async (t) => {
  const { clock, card, createFile } = await openCard(t);
  renameSync(createFile('rescanned', ''), card.path);
  await clock.advance(POLL_INTERVAL_MS);
  t.match(card.status.error?.reason, /was removed from the PCIe bus/);
});

t.test('close stops the poll, and closes the descriptor', async (t) => {
  const { clock, card, driver } = await openCard(t);
  let pollCount = 0;
  card.addPollListener(() => pollCount++);
  await clock.advance(2 * POLL_INTERVAL_MS);
  await card.close();
  card.checkPresence();
  await clock.advance(2 * POLL_INTERVAL_MS);
  t.strictSame([pollCount, driver.openDescriptors.size], [2, 0]);
  t.throws(() => card.read(FIRST_ADDRESS, 1), { reason: 'The link was closed.' });
});

t.test('the card is out of receive buffers only if the hardware holds none', async (t) => {
  const { card, libc } = await openCard(t);
  for (const freeCount of [0, 1]) {
    libc.ioctlAsync = async () => freeCount;
    t.equal(await card.isOutOfReceiveBuffers(), freeCount === 0);
  }
});

t.test('a read accesses only the requested registers', async (t) => {
  const { card, driver } = await openCard(t);
  const getReads = t.capture(driver.registers, 'get', () => 0);
  card.read(FIRST_ADDRESS, 2);
  t.strictSame(getReads.args(), [[FIRST_ADDRESS], [FIRST_ADDRESS + 4]]);
});

t.test('a read that the driver rejects returns no value', async (t) => {
  const { card, driver } = await openCard(t);
  driver.results.set(Ioctl.readRegister, -1);
  t.throws(() => card.read(FIRST_ADDRESS, 1), /EPERM/);
});
