import { pollUntil } from '../base/deadline.ts';
import { BusError, FirmwareTimeoutError } from '../base/errors.ts';
import type { Proxy } from './context.ts';

/** Byte offsets in surf's AxiLiteMasterProxy. Writing `command` starts a transaction. */
export const ProxyRegister = { command: 0x0, status: 0x4, address: 0x8, data: 0xc } as const;
export const PROXY_BYTES = 16;
export const PROXY_READ = 1;
export const PROXY_DONE = 1;
export const PROXY_FAILED = 0b110;

const TIMEOUT_MS = 500;

const offsetsByProxy = new WeakMap<Proxy, number>();

const createProxyAccessors =
  (offset: number): Proxy =>
  (outer, base, clock) => {
    const readRegister = async (register: number): Promise<number> =>
      (await outer.read(base + offset + register, 1))[0];
    const writeRegister = async (register: number, word: number): Promise<void> =>
      outer.write(base + offset + register, Uint32Array.of(word));
    const waitUntilDone = async (): Promise<number> => {
      const doneStatus = await pollUntil(clock, { timeoutMs: TIMEOUT_MS, periodMs: 1 }, async () => {
        const status = await readRegister(ProxyRegister.status);
        return status & PROXY_DONE ? status : undefined;
      });
      if (doneStatus !== undefined) return doneStatus;
      throw new FirmwareTimeoutError(`The I2C proxy did not finish in ${TIMEOUT_MS} ms.`);
    };
    /** Writes `word` to `address`, or reads `address` if `word` is undefined. */
    const runTransaction = async (address: number, word?: number): Promise<void> => {
      // A busy proxy ignores commands, and would return the result of a transaction that has timed out.
      await waitUntilDone();
      await writeRegister(ProxyRegister.address, address);
      if (word !== undefined) await writeRegister(ProxyRegister.data, word);
      await writeRegister(ProxyRegister.command, word === undefined ? PROXY_READ : 0);
      if ((await waitUntilDone()) & PROXY_FAILED) throw new BusError('No device acknowledged on the I2C bus.');
    };
    return {
      async read(address, count) {
        const words = new Uint32Array(count);
        for (let index = 0; index < count; index++) {
          await runTransaction(address + 4 * index);
          words[index] = await readRegister(ProxyRegister.data);
        }
        return words;
      },
      async write(address, words) {
        for (const [index, word] of words.entries()) await runTransaction(address + 4 * index, word);
      },
    };
  };

/** Accesses a slow bus without blocking PCIe. `offset` is the proxy's offset in the parent of the proxied device. */
export function createAxiLiteProxy(offset: number): Proxy {
  const proxy = createProxyAccessors(offset);
  offsetsByProxy.set(proxy, offset);
  return proxy;
}

/** Returns the `offset` that `proxy` was created with, or undefined if it is another type of proxy. */
export const getAxiLiteProxyOffset = (proxy: Proxy): number | undefined => offsetsByProxy.get(proxy);
