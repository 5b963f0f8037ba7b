import { setImmediate } from 'node:timers/promises';
import t from 'tap';
import { usb } from 'usb';
import { BRIDGES } from '../../../../tree/transport/usb/bridges.ts';
import { openUsbChannel } from '../../../../tree/transport/usb/usb-channel.ts';
import { mockSysfs } from '../mock-sysfs.ts';

const SETTINGS = { baud: 115_200, parity: 'none', stopBits: 1, interfaceNumber: 0 };
const ENDPOINTS = [
  { direction: 'in', endpointNumber: 1, packetSize: 64 },
  { direction: 'out', endpointNumber: 2, packetSize: 64 },
];
const LIFECYCLE_CALLS = [
  'open',
  'close',
  'detachKernelDriver',
  'attachKernelDriver',
  'claimInterface',
  'releaseInterface',
];

/** Mocks an FT2232H at address 7 of bus 1, after two other devices. `driver` is bound to its interface 0. */
function createBridge(t, { driver, detach = false, ...overrides } = {}) {
  const log = { calls: [], reads: [], sent: [], received: [], lossReasons: [] };
  const device = {
    bus: '001',
    address: 7,
    configuration: { interfaces: [{ alternate: { endpoints: ENDPOINTS } }] },
    ...Object.fromEntries(LIFECYCLE_CALLS.map((name) => [name, async () => log.calls.push(name)])),
    controlTransferOut: async () => ({ status: 'ok' }),
    transferIn: (endpoint) => new Promise((resolve, reject) => log.reads.push({ endpoint, resolve, reject })),
    nativeTransferOut: async (endpoint, _, bytes) => log.sent.push({ endpoint, text: String(bytes) }),
    ...overrides,
  };
  t.capture(usb, 'getDevices', async () => [{ bus: '001', address: 8 }, { bus: '002', address: 7 }, device]);
  mockSysfs(t, driver ? { '/sys/1-4/1-4:1.0/driver': { target: driver }, [driver]: '' } : {});
  const info = { bridge: BRIDGES.get('0403:6010'), port: '1-4', bus: 1, address: 7, sysfsDirectory: '/sys/1-4' };
  const events = {
    onData: (bytes) => log.received.push(String(bytes)),
    onLost: (reason) => log.lossReasons.push(reason),
  };
  return { ...log, openChannel: () => openUsbChannel(info, { ...SETTINGS, detach }, events) };
}

t.test('data uses the endpoint of its direction, and status bytes are removed from input', async (t) => {
  const { openChannel, reads, sent, received } = createBridge(t);
  (await openChannel()).send(Buffer.from('r 0'));
  reads[0].resolve({ data: Buffer.from('..ok') });
  await setImmediate();
  t.strictSame(sent, [{ endpoint: 2, text: 'r 0' }]);
  t.equal(reads[0].endpoint, 1);
  t.strictSame(received, ['ok']);
});

for (const [driver, expectedCalls] of [
  [undefined, 'open claimInterface releaseInterface close'],
  ['usbfs', 'open claimInterface releaseInterface close'],
  ['ftdi_sio', 'open detachKernelDriver claimInterface releaseInterface attachKernelDriver close'],
] as const) {
  t.test(`with the driver ${driver}, the calls are: ${expectedCalls}`, async (t) => {
    const { openChannel, calls } = createBridge(t, { driver, detach: true });
    await (await openChannel()).close();
    t.equal(calls.join(' '), expectedCalls);
  });
}

t.test('a kernel driver is not detached without the detach option', async (t) => {
  const { openChannel, calls } = createBridge(t, { driver: 'ftdi_sio' });
  await t.rejects(openChannel(), { reason: /^A kernel driver is bound to interface 0 of the FT2232H/ });
  t.strictSame(calls, ['open', 'close']);
});

const failWith = (message: string) => () => Promise.reject(new Error(message));

for (const [name, overrides, reason] of [
  ['a changed address', { address: 9 }, /^Cannot open the FT2232H at .*001\/007: the device is no longer enumerated/],
  ['a stalled request', { controlTransferOut: async () => ({ status: 'stall' }) }, /rejected control request 0/],
  ['a busy interface', { claimInterface: failWith('Resource busy') }, /is in use by another link or program/],
  ['a missing permission', { open: failWith('Permission denied') }, /^No permission to open \/dev\/bus\/usb\/001\/007/],
] as const) {
  t.test(`${name} fails the open with its cause`, (t) =>
    t.rejects(createBridge(t, overrides).openChannel(), { reason }),
  );
}

t.test('a stalled input endpoint is a disconnection', async (t) => {
  const { openChannel, reads, lossReasons } = createBridge(t);
  await openChannel();
  reads[0].resolve({ status: 'stall' });
  await setImmediate();
  t.strictSame(lossReasons, ['The FT2232H was disconnected (the input endpoint stalled). Check the cable.']);
});

t.test('a read that fails after close is not a disconnection', async (t) => {
  const { openChannel, reads, lossReasons } = createBridge(t);
  await (await openChannel()).close();
  reads[0].reject(new Error('canceled'));
  await setImmediate();
  t.strictSame(lossReasons, []);
});
