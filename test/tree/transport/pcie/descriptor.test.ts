import { constants } from 'node:os';
import t from 'tap';
import { Ioctl } from '../../../../tree/transport/pcie/datadev-abi.ts';
import { Descriptor } from '../../../../tree/transport/pcie/descriptor.ts';
import { createMockLibc } from './mock-libc.ts';

const DESTINATION = { lane: 1, channel: 9 };

for (const [code, expectedMessage] of Object.entries({
  ENOENT: /no card at CARD/,
  ENXIO: /no card at CARD/,
  ENODEV: /no card at CARD/,
  EACCES: /no permission/,
  EPERM: /no permission/,
  ENOMEM: /could not allocate/,
  EISDIR: /Cannot open CARD \(EISDIR\)/,
})) {
  t.test(`${code} from open is reported with its cause`, async (t) => {
    const { driver, libc } = createMockLibc();
    driver.openErrno = constants.errno[code];
    await t.rejects(Descriptor.open(libc, 'CARD'), expectedMessage);
  });
}

for (const [version, expectedMessage] of [
  [0, /not a device of the datadev driver/],
  [1, /has API version 1,/],
] as const) {
  t.test(`API version ${version} is rejected, and the file is closed`, async (t) => {
    const { driver, libc } = createMockLibc();
    driver.results.set(Ioctl.version, version);
    await t.rejects(Descriptor.open(libc, 'CARD'), expectedMessage);
    t.equal(driver.openDescriptors.size, 0);
  });
}

t.test('a claim sets the bit of its destination, and its failure is not retryable', async (t) => {
  const { driver, libc } = createMockLibc();
  const descriptor = await Descriptor.open(libc, 'CARD');
  descriptor.claim(DESTINATION);
  t.strictSame(driver.claimMasks, [new Uint8Array(512).with(33, 2)]);
  driver.results.set(Ioctl.claim, -1);
  t.throws(() => descriptor.claim(DESTINATION), { isRetryable: false, message: /Lane 1, VC 9 of CARD is held/ });
});

t.test('send returns false without a free buffer, and throws on a driver error', async (t) => {
  const { libc } = createMockLibc();
  const descriptor = await Descriptor.open(libc, 'CARD');
  const sendWithResult = (result: number) => {
    libc.write = () => result;
    return descriptor.send(DESTINATION, Uint8Array.of(1), 2);
  };
  t.strictSame([1, 0].map(sendWithResult), [true, false]);
  t.throws(() => sendWithResult(-1), /failed to send a frame \(EPERM\)/);
});

t.test('a direction without buffers is reported with its module parameter', async (t) => {
  const { driver, libc } = createMockLibc();
  driver.results.set(Ioctl.transmitCount, 0).set(Ioctl.receiveCount, 0);
  const descriptor = await Descriptor.open(libc, 'CARD');
  t.throws(() => descriptor.assertHasBuffers('receive'), /cfgRxCount/);
  t.throws(() => descriptor.send(DESTINATION, Uint8Array.of(1), 2), /cfgTxCount/);
});
