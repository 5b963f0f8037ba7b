import { PARITIES, type UartSettings } from '../uart/uart-options.ts';

export interface ControlRequest {
  readonly recipient: 'device' | 'interface';
  readonly request: number;
  readonly value: number;
  readonly index: number;
  readonly data?: Buffer;
}

export interface Bridge {
  readonly name: string;
  /** The minimum and maximum baud rate of each interface. */
  readonly rates: readonly (readonly [number, number])[];
  /** The default interface number. Undefined if the user must select one, because an interface may be wired to JTAG. */
  readonly defaultInterface?: number;
  /** The number of status bytes at the start of each packet from the bridge. */
  readonly statusBytes: number;
  createSetupRequests(interfaceNumber: number, settings: UartSettings): ControlRequest[];
}

function createCp210xRequests(index: number, { baud, parity, stopBits }: UartSettings): ControlRequest[] {
  const createRequest = (request: number, value: number, data?: Buffer): ControlRequest => {
    return { recipient: 'interface', request, value, index, data };
  };
  const enable = createRequest(0x00, 1);
  const rate = createRequest(0x1e, 0, Buffer.from(Uint32Array.of(baud).buffer));
  const framing = createRequest(0x03, 0x800 | (PARITIES.indexOf(parity) << 4) | (stopBits === 2 ? 2 : 0));
  const noFlowControl = createRequest(0x13, 0, Buffer.alloc(16));
  const purge = createRequest(0x12, 0xf);
  return [enable, rate, framing, noFlowControl, purge];
}

const FTDI_EIGHTHS = [0, 3, 2, 4, 1, 5, 6, 7];

function createFtdiRequests(interfaceNumber: number, { baud, parity, stopBits }: UartSettings): ControlRequest[] {
  const createRequest = (request: number, value: number, indexHighByte = 0): ControlRequest => {
    return { recipient: 'device', request, value, index: (indexHighByte << 8) | (interfaceNumber + 1) };
  };
  const eighths = Math.round(96e6 / baud);
  const divisor = (eighths >> 3) | (FTDI_EIGHTHS[eighths & 7] << 14) | (1 << 17);
  const reset = createRequest(0x00, 0);
  const uartMode = createRequest(0x0b, 0);
  const rate = createRequest(0x03, divisor & 0xffff, divisor >> 16);
  const framing = createRequest(0x04, 8 | (PARITIES.indexOf(parity) << 8) | (stopBits === 2 ? 2 << 11 : 0));
  const noFlowControl = createRequest(0x02, 0);
  const minLatency = createRequest(0x09, 1);
  const purges = [createRequest(0x00, 1), createRequest(0x00, 2)];
  return [reset, uartMode, rate, framing, noFlowControl, minLatency, ...purges];
}

const createFtdiBridge = (name: string, interfaceCount: number): Bridge => ({
  name,
  rates: Array.from({ length: interfaceCount }, () => [1200, 6_000_000]),
  statusBytes: 2,
  createSetupRequests: createFtdiRequests,
});

/** The supported bridges, by `VID:PID`. */
export const BRIDGES: ReadonlyMap<string, Bridge> = new Map([
  [
    '10c4:ea70',
    {
      name: 'CP2105',
      rates: [
        [300, 2_000_000],
        [2400, 921_600],
      ],
      // The KCU105 wires the FPGA to the standard port.
      defaultInterface: 1,
      statusBytes: 0,
      createSetupRequests: createCp210xRequests,
    },
  ],
  ['0403:6010', createFtdiBridge('FT2232H', 2)],
  ['0403:6011', createFtdiBridge('FT4232H', 4)],
]);
