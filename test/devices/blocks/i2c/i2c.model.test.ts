import t from 'tap';
import {
  PROXY_DONE,
  PROXY_FAILED,
  PROXY_READ,
  ProxyRegister,
  createAxiLiteProxy,
} from '../../../../tree/model/axi-lite-proxy.ts';
import { Si570Model, modelProxy, modelQsfp, modelSfp } from '../../../../devices/blocks/i2c/i2c.model.ts';
import { TIMING_CLOCK_MHZ, computeDividers, si570 } from '../../../../devices/blocks/i2c/si570.ts';
import { qsfp, sfp } from '../../../../devices/blocks/i2c/transceivers.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { device, uint } from '../../../../tree/model/index.ts';
import { createRegisters } from '../../../support/block-models.ts';

/** The high byte of 0.5 mW. */
const SIGNAL_POWER = 0x13;

t.test('an SFP reports receive power only with a signal', async (t) => {
  for (const hasSignal of [true, false]) {
    const { block, registers } = createRegisters(sfp);
    modelSfp(block, () => hasSignal);
    t.equal(registers.read(4 * (256 + 104), 1)[0], hasSignal ? SIGNAL_POWER : 0);
  }
});

t.test('a QSFP reports receive power by lane', async (t) => {
  const { block, registers } = createRegisters(qsfp);
  modelQsfp(block, (lane) => lane === 2);
  t.strictSame(
    [34, 36, 38, 40].map((byte) => registers.read(4 * byte, 1)[0]),
    [0, 0, SIGNAL_POWER, 0],
  );
});

t.test('new Si570 dividers apply at NewFreq, and RECALL restores the factory frequency', async (t) => {
  const { block, writeFields } = createRegisters(si570);
  const model = new Si570Model(block, () => {});
  block.put('Dividers', computeDividers(200, 114.29));
  t.equal(model.megahertz, 156.25);
  writeFields({ NewFreq: 1 });
  t.equal(model.megahertz.toFixed(3), '200.000');
  writeFields({ RECALL: 1 });
  t.equal(model.megahertz.toFixed(3), '156.250');
});

t.test('isTimingClock has a tolerance of 200 ppm', async (t) => {
  const model = new Si570Model(createRegisters(si570).block, () => {});
  const results = [-201, -199, 199, 201].map((ppm) => {
    model.loadFrequency(TIMING_CLOCK_MHZ * (1 + ppm * 1e-6));
    return model.isTimingClock;
  });
  t.strictSame(results, [false, true, true, false]);
});

function createProxy() {
  const { block, registers } = createRegisters(device('Proxy', {}));
  modelProxy(block, [device('Target', { Word: uint(0x10, 'A register') })]);
  return function runTransaction(command: number, address: number, data = 0) {
    registers.write(ProxyRegister.address, Uint32Array.of(address, data));
    registers.write(ProxyRegister.command, Uint32Array.of(command));
    return { status: registers.read(ProxyRegister.status, 1)[0], data: registers.read(ProxyRegister.data, 1)[0] };
  };
}

t.test('the proxy reads back a word that it wrote', async (t) => {
  const runTransaction = createProxy();
  runTransaction(0, 0x10, 77);
  t.strictSame(runTransaction(PROXY_READ, 0x10), { status: PROXY_DONE, data: 77 });
});

t.test('the proxy reports an unmapped address in its status', async (t) => {
  t.equal(createProxy()(PROXY_READ, 0x20).status, PROXY_DONE | PROXY_FAILED);
});

function createProxyBus() {
  const { block, registers } = createRegisters(device('Proxy', {}));
  const [target] = modelProxy(block, [
    device('Target', { Low: uint(0x10, 'A register'), High: uint(0x14, 'A register') }),
  ]);
  return { target, bus: createAxiLiteProxy(0)(registers, 0, new VirtualClock()) };
}

t.test('the proxy driver writes and reads consecutive words through the model', async (t) => {
  const { target, bus } = createProxyBus();
  await bus.write(0x10, Uint32Array.of(1, 2));
  target.put('Low', 3);
  t.strictSame([...(await bus.read(0x10, 2))], [3, 2]);
});

t.test('the proxy driver reports a failed transaction as a bus error', async (t) => {
  await t.rejects(createProxyBus().bus.read(0x20, 1), /No device acknowledged/);
});
