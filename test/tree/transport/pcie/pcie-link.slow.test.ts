// The link's real system calls, against the mock driver.
import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { FRAME_START, FRAME_TRANSPORT_ERROR } from '../../../../tree/transport/link.ts';
import { BLANK_CARD, createNumberedFrames, echoAddress, startClient } from '../../../support/datadev/client.ts';
import { PSDAQ_SETTINGS, needsMockDriver, startDatadev } from '../../../support/datadev/mock-driver.ts';

const URL = 'pcie:/dev/datadev_0';
const MIB = 2 ** 20;
const DATA_CHANNEL = 1;

async function startHost(t, settings) {
  const driver = await startDatadev({ card: BLANK_CARD, destinations: { 0: echoAddress }, ...settings });
  const client = startClient(driver);
  t.after(async () => {
    await client.kill();
    await driver.close();
  });
  return { driver, client };
}

async function startLink(t, settings, ...linkArguments) {
  const host = await startHost(t, settings);
  await host.client.call('openLink', ...(linkArguments.length > 0 ? linkArguments : [URL, 'srp']));
  return host;
}

async function waitUntil(predicate) {
  while (!predicate()) await setImmediate();
}

t.test('pipelined reads are all answered through 4 transmit buffers', needsMockDriver, async (t) => {
  const { driver, client } = await startLink(t, PSDAQ_SETTINGS.tdet);
  const addresses = Array.from({ length: 200 }, (_, index) => 4 * index);
  t.strictSame(await client.call('readWords', addresses), addresses);
  await client.call('closeLink');
  t.equal(await client.disconnect(), 0);
  t.strictSame([...driver.mainThreadCalls], []);
});

t.test(
  'a data stream sends its queued frames in order at POLLOUT, and does not retry before',
  needsMockDriver,
  async (t) => {
    const sent = [];
    const destinations = { [DATA_CHANNEL]: (frame) => void sent.push(Buffer.from(frame)) };
    const { driver, client } = await startLink(t, { transmitCount: 4, destinations }, URL, 'card');
    await client.call('openStream', DATA_CHANNEL);
    driver.transmitPool.setBlocked(true);
    const frames = createNumberedFrames(10, 8);
    const sending = client.call('sendFrames', frames);
    for (let tick = 0; tick < 50; tick++) await client.call('readWord', 0x2_0000);
    t.equal(driver.transmitPool.rejectedCount, 1);
    driver.transmitPool.setBlocked(false);
    await sending;
    t.strictSame(sent, frames);
  },
);

t.test(
  'with 1,048,572 buffers, frames cross the last one and the main thread maps none',
  needsMockDriver,
  async (t) => {
    const { driver, client } = await startLink(t, PSDAQ_SETTINGS.tdet);
    await client.call('openStream', DATA_CHANNEL);
    driver.skipBuffers(PSDAQ_SETTINGS.tdet.receiveCount - 2);
    const frames = [Buffer.from('first'), Buffer.from(Uint32Array.from({ length: 2500 }, (_, index) => index).buffer)];
    for (const frame of frames) driver.deliver(DATA_CHANNEL, frame);
    t.strictSame(
      await client.call('receiveFrames', frames.length),
      frames.map((bytes) => ({ bytes, flags: FRAME_START })),
    );
    await client.call('closeLink');
    t.equal(driver.files.size, 0);
    t.equal(await client.disconnect(), 0);
    t.strictSame([...driver.mainThreadCalls], []);
  },
);

t.test('with buffers of 1 MiB, one read returns 1,000 frames', needsMockDriver, async (t) => {
  const { driver, client } = await startLink(t, PSDAQ_SETTINGS.kcu);
  await client.call('openStream', DATA_CHANNEL);
  for (const frame of createNumberedFrames(2500, 64)) driver.deliver(DATA_CHANNEL, frame);
  t.equal(await client.call('checkSequence', 2500, 2500), 2500);
  t.strictSame(driver.readCounts, [1000, 1000, 500]);
});

t.test('buffers beyond the backlog limit stay held, and are delivered in order later', needsMockDriver, async (t) => {
  const { driver, client } = await startLink(t, PSDAQ_SETTINGS.kcu, `${URL}?buffer=2`, 'card');
  await client.call('openStream', DATA_CHANNEL);
  const getHeldCount = () => PSDAQ_SETTINGS.kcu.receiveCount - driver.freeCount;
  for (const frame of createNumberedFrames(12, MIB)) driver.deliver(DATA_CHANNEL, frame);
  await waitUntil(() => getHeldCount() < 12);
  t.equal(getHeldCount(), 9, 'two frames are lent, and one is in the next batch');
  t.equal(await client.call('checkSequence', 12, 12), 12);
});

t.test('a reply gets past a stalled stream that holds every buffer', needsMockDriver, async (t) => {
  const { driver, client } = await startLink(t, { receiveCount: 16 }, `${URL}?buffer=1`, 'srp');
  await client.call('openStream', DATA_CHANNEL);
  for (const frame of createNumberedFrames(200, 8192)) driver.deliver(DATA_CHANNEL, frame);
  t.equal(await client.call('readWord', 8), 8);
  t.equal(await client.call('checkSequence', 200, 200), 200);
});

t.test(
  'a reply timeout names the exhausted receive buffers, counted off the main thread',
  needsMockDriver,
  async (t) => {
    const { driver, client } = await startLink(t, { receiveCount: 16 }, URL, 'srp', 50);
    driver.claims.set(DATA_CHANNEL, driver.open({ setReadable() {} }));
    for (const frame of createNumberedFrames(16, 8)) driver.deliver(DATA_CHANNEL, frame);
    await t.rejects(client.call('readWord', 8), { name: 'NoReplyError', message: /all of the card's receive buffers/ });
    t.strictSame([...driver.mainThreadCalls], []);
  },
);

t.test("the driver's error field and the firmware's timeout flag mark a frame", needsMockDriver, async (t) => {
  const { driver, client } = await startLink(t, {});
  await client.call('openStream', DATA_CHANNEL);
  driver.deliver(DATA_CHANNEL, Buffer.alloc(8), FRAME_START, 4);
  driver.deliver(DATA_CHANNEL, Buffer.alloc(8), FRAME_START | 0x2_0000);
  t.strictSame(
    (await client.call('receiveFrames', 2)).map(({ flags }) => flags),
    Array(2).fill(FRAME_START | FRAME_TRANSPORT_ERROR),
  );
});

for (const [cause, settings, message] of [
  [
    'vm.max_map_count',
    { ...PSDAQ_SETTINGS.tdet, maxMapCount: 65_530 },
    /^vm\.max_map_count is 65530, .*"sudo sysctl -w vm\.max_map_count=1056764"/,
  ],
  ['a cfgSize that is no multiple of a page', { bufferBytes: 6000 }, /cfgSize of the datadev module is 6000/],
]) {
  t.test(`a stream is refused for ${cause}, and registers still work`, needsMockDriver, async (t) => {
    const { driver, client } = await startLink(t, settings);
    await t.rejects(client.call('openStream', DATA_CHANNEL), { name: 'UnavailableError', message });
    t.strictSame([...driver.claims.keys()], [0]);
    t.equal(await client.call('readWord', 8), 8);
  });
}

t.test('each open stream counts against vm.max_map_count', needsMockDriver, async (t) => {
  const { client } = await startLink(t, { maxMapCount: 10_000 });
  await client.call('openStream', 1);
  await t.rejects(client.call('openStream', 2), { message: /vm\.max_map_count=10240/ });
  await client.call('closeStream');
  await t.resolves(client.call('openStream', 2));
});

t.test('a stream whose open failed keeps nothing, and opens once the cause is gone', needsMockDriver, async (t) => {
  const { driver, client } = await startLink(t, {}, URL, 'card');
  const expectFailure = async (error) => {
    await t.rejects(client.call('openStream', DATA_CHANNEL), error);
    t.equal(driver.files.size, 1, "only the card's descriptor is open");
  };
  driver.denied = true;
  await expectFailure({ name: 'UnavailableError', message: /no permission/ });
  driver.denied = false;
  driver.options.maxMapCount = 100;
  await expectFailure({ name: 'UnavailableError', message: /^Only 100 of .*ENOMEM.*vm\.max_map_count/ });
  driver.options.maxMapCount = 65_530;
  driver.claims.set(DATA_CHANNEL, {});
  await expectFailure({ message: /held by another program/ });
  driver.claims.clear();
  await t.resolves(client.call('openStream', DATA_CHANNEL));
});

t.test('a driver with no transmit buffers is named', needsMockDriver, async (t) => {
  const { client } = await startLink(t, { transmitCount: 0 });
  await t.rejects(client.call('readWord', 8), { name: 'UnavailableError', message: /cfgTxCount above 0/ });
});

t.test('a missing card, another API version and no receive buffers are each named', needsMockDriver, async (t) => {
  const { driver, client } = await startHost(t, { version: 5, receiveCount: 0 });
  await t.rejects(client.call('openLink', 'pcie:/dev/datadev_7', 'card'), { message: /There is no card at/ });
  await t.rejects(client.call('openLink', URL, 'card'), { message: /API version 5/ });
  driver.options.version = 6;
  await t.rejects(client.call('openLink', URL, 'srp'), { message: /cfgRxCount above 0/ });
  t.equal(driver.files.size, 0);
});

t.test('an address beyond a small BAR0 is a bus error, and the link stays up', needsMockDriver, async (t) => {
  const { client } = await startLink(t, { barBytes: MIB }, URL, 'card');
  await t.rejects(client.call('readWord', MIB), { name: 'BusError', message: /beyond its BAR0/ });
  t.equal(await client.call('getLinkError'), undefined);
});

t.test('the hint for a card that reads all ones is to stop scamp before a rescan', needsMockDriver, async (t) => {
  const { driver, client } = await startLink(t, {}, URL, 'card');
  driver.silent = true;
  await t.rejects(client.call('readWord', 0x2_0000), {
    name: 'LinkLostError',
    message: /all ones.*Stop scamp .* before a PCIe remove or rescan/,
  });
});
