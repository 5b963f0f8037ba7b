import { basename, join } from 'node:path';
import type { usb } from 'usb';
import { UnavailableError } from '../../base/errors.ts';
import { Lock } from '../../base/lock.ts';
import { importNativePackage } from '../native.ts';
import { resolveRealPath } from '../sysfs.ts';
import type { ByteChannel, ChannelEvents } from '../uart/uart-link.ts';
import type { UartSettings } from '../uart/uart-options.ts';
import type { UsbBridgeInfo } from './usb-devices.ts';

const SEND_TIMEOUT_MS = 1000;

type Device = Awaited<ReturnType<typeof usb.getDevices>>[number];

interface UsbSettings extends UartSettings {
  readonly interfaceNumber: number;
  /** Permits detaching the kernel driver from the interface. It is reattached on close. */
  readonly detach: boolean;
}

/** Opens one interface of a USB UART bridge as a byte channel. */
export async function openUsbChannel(
  info: UsbBridgeInfo,
  settings: UsbSettings,
  events: ChannelEvents,
): Promise<ByteChannel> {
  const { usb } = await importNativePackage('usb', () => import('usb'));
  const cleanup = new AsyncDisposableStack();
  // Any cleanup step may fail if the bridge is disconnected.
  const close = (): Promise<void> => cleanup.disposeAsync().catch(() => {});
  try {
    const device = (await usb.getDevices()).find(
      (candidate) => Number(candidate.bus) === info.bus && candidate.address === info.address,
    );
    if (!device) throw new Error('the device is no longer enumerated');
    await claimInterface(device, info, settings, cleanup);
    for (const { data, ...request } of info.bridge.createSetupRequests(settings.interfaceNumber, settings)) {
      const { status } = await device.controlTransferOut({ requestType: 'vendor', ...request }, data);
      if (status !== 'ok') throw new Error(`the device rejected control request ${request.request}`);
    }
    return { send: startTransfers(device, info, settings, events, cleanup), close };
  } catch (error) {
    await close();
    throw error instanceof UnavailableError ? error : new UnavailableError(formatOpenError(info, error as Error));
  }
}

async function claimInterface(
  device: Device,
  { bridge, sysfsDirectory, port }: UsbBridgeInfo,
  { interfaceNumber, detach }: UsbSettings,
  cleanup: AsyncDisposableStack,
): Promise<void> {
  await device.open();
  cleanup.defer(() => device.close());
  const driver = resolveRealPath(join(sysfsDirectory, `${port}:1.${interfaceNumber}`, 'driver'));
  // usbfs means that another program has claimed the interface; it is never detached.
  if (driver && basename(driver) !== 'usbfs') {
    if (!detach) {
      throw new UnavailableError(
        `A kernel driver is bound to interface ${interfaceNumber} of the ${bridge.name}. Use its serial port, which ` +
          'scamp discover lists, or add detach=true to the link to detach the driver while the link is open.',
      );
    }
    await device.detachKernelDriver(interfaceNumber);
    cleanup.defer(() => device.attachKernelDriver(interfaceNumber));
  }
  await device.claimInterface(interfaceNumber);
  cleanup.defer(() => device.releaseInterface(interfaceNumber));
}

/**
 * Starts the USB transfers. A disconnection fails the pending read immediately, so no hot-plug listener, which would
 * keep the process alive, is needed.
 */
function startTransfers(
  device: Device,
  { bridge }: UsbBridgeInfo,
  { interfaceNumber }: UsbSettings,
  events: ChannelEvents,
  cleanup: AsyncDisposableStack,
): ByteChannel['send'] {
  const { endpoints } = device.configuration.interfaces[interfaceNumber].alternate;
  const findEndpoint = (expected: 'in' | 'out'): (typeof endpoints)[number] =>
    endpoints.find(({ direction }) => direction === expected)!;
  const input = findEndpoint('in');
  const output = findEndpoint('out');
  // Releasing the interface fails the pending read too.
  const reportDisconnect = (error: Error): void => {
    if (!cleanup.disposed) events.onLost(`The ${bridge.name} was disconnected (${error.message}). Check the cable.`);
  };
  async function readPackets(): Promise<void> {
    while (!cleanup.disposed) {
      // Each transfer reads one packet, so that it starts with the bridge's status bytes.
      const { data } = await device.transferIn(input.endpointNumber, input.packetSize);
      if (!data) throw new Error('the input endpoint stalled');
      events.onData(Buffer.from(data.buffer, data.byteOffset, data.byteLength).subarray(bridge.statusBytes));
    }
  }
  readPackets().catch(reportDisconnect);

  // A command in flight is never canceled, because the firmware would retain a partial command.
  const sendLock = new Lock();
  cleanup.defer(() => sendLock.waitForIdle());
  return (bytes) => {
    sendLock
      .enqueue(() => device.nativeTransferOut(output.endpointNumber, SEND_TIMEOUT_MS, bytes))
      .catch(reportDisconnect);
  };
}

function formatOpenError({ bridge, bus, address }: UsbBridgeInfo, { message }: Error): string {
  const node = `/dev/bus/usb/${[bus, address].map((part) => String(part).padStart(3, '0')).join('/')}`;
  if (/busy/i.test(message))
    return `The requested interface of the ${bridge.name} is in use by another link or program.`;
  if (/permission denied/i.test(message))
    return `No permission to open ${node}. Install the udev rule in docs/boards.md.`;
  return `Cannot open the ${bridge.name} at ${node}: ${message}.`;
}
