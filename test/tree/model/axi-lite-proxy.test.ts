import t from 'tap';
import { PROXY_DONE, ProxyRegister, createAxiLiteProxy } from '../../../tree/model/axi-lite-proxy.ts';
import { FirmwareTimeoutError } from '../../../tree/base/errors.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { captureError } from '../../support/trees.ts';

/** As AxiLiteMasterProxy.vhd, it ignores commands while busy. Each read returns its own address. */
function createProxy(firstDurationMs: number) {
  const clock = new VirtualClock();
  const started: number[] = [];
  let address = 0;
  let doneAtMs = -Infinity;
  const isDone = (): boolean => clock.nowMs() >= doneAtMs;
  const registers = {
    read: (register: number) =>
      Uint32Array.of(register === ProxyRegister.status ? PROXY_DONE * Number(isDone()) : started.at(-1)!),
    write(register: number, [word]: Uint32Array): void {
      if (register === ProxyRegister.address) address = word;
      if (register !== ProxyRegister.command || !isDone()) return;
      doneAtMs = clock.nowMs() + (started.length === 0 ? firstDurationMs : 1);
      started.push(address);
    },
  };
  return { proxy: createAxiLiteProxy(0)(registers, 0, clock), started };
}

t.test('the late result of a read that timed out is not returned for the next read', async (t) => {
  const { proxy } = createProxy(700);
  t.type(await captureError(proxy.read(0x10, 1)), FirmwareTimeoutError);
  t.strictSame(await proxy.read(0x20, 1), Uint32Array.of(0x20));
});

t.test('a write after a timeout starts once the proxy is idle', async (t) => {
  const { proxy, started } = createProxy(700);
  await captureError(proxy.read(0x10, 1));
  await proxy.write(0x20, Uint32Array.of(1));
  t.strictSame(started, [0x10, 0x20]);
});

t.test('a proxy that stays busy fails the next transaction too', async (t) => {
  const { proxy } = createProxy(Infinity);
  await captureError(proxy.read(0x10, 1));
  t.type(await captureError(proxy.read(0x20, 1)), FirmwareTimeoutError);
});
