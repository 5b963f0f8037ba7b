// The expected displays are those of surf v2.79.0, except for the offsets, which it gives in steps.
import t, { type Test } from 'tap';
import { systemMonitor } from '../../../../devices/blocks/system-monitor/system-monitor.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';
import { createMemoryLink } from '../../../support/memory.ts';
import { captureError, openTree } from '../../../support/trees.ts';

const BASE = 0x1_0000;
const FLAGS = 0x4fc;
const UPPER_LIMIT = 0x54c;
const INTERNAL_REFERENCE = { [FLAGS]: 1 << 9 };

async function openMonitor(t: Test, wordsByOffset: Record<number, number>) {
  const words = Object.entries(wordsByOffset).map(([offset, word]) => [BASE + Number(offset), word]);
  const link = createMemoryLink(Object.fromEntries(words));
  const root = await openTree(t, { board: 'encoder-kcu105', link, force: true });
  const monitor = root.Core.AxiSysMonUltraScale;
  const readDisplays = async (...names: string[]) => (await monitor.readAll(names)).map(({ display }) => display);
  return { link, monitor, readDisplays };
}

t.test('negative codes are small negative voltages', async (t) => {
  const { readDisplays } = await openMonitor(t, { 0x414: 0xffe0, 0x420: 0xff80, 0x424: 0xff80 });
  t.strictSame(await readDisplays('Vrefn', 'SupplyOffset', 'AdcOffset'), ['-0.001', '-0.006', '-0.002']);
});

t.test('supplies have a full scale of 3 V, and analog inputs of 1 V', async (t) => {
  const { readDisplays } = await openMonitor(t, { 0x404: 0xfff0, 0x444: 0x8000, 0x600: 0x7cff_50ae });
  t.strictSame(await readDisplays('VccInt', 'VauxpVauxn[1]', 'Vuser[0]'), ['2.999', '0.500', '0.945']);
});

t.test('the gain error is in the low 7 bits', async (t) => {
  const { readDisplays } = await openMonitor(t, { 0x428: 0x4c4 });
  t.strictSame(await readDisplays('GainError'), ['0.4']);
});

t.test('Ref selects the temperature scale', async (t) => {
  const words = { 0x400: 3015 << 4, 0x55c: 3015 << 4 };
  const internal = await openMonitor(t, { ...words, ...INTERNAL_REFERENCE });
  const external = await openMonitor(t, words);
  t.strictSame(await internal.readDisplays('Temperature', 'OTLowerThreshold'), ['95.376', '95.376']);
  t.strictSame(await external.readDisplays('Temperature', 'OTLowerThreshold'), ['96.364', '96.364']);
});

t.test('the upper limit is 125 degC only while its whole register is 0', async (t) => {
  t.equal(await (await openMonitor(t, {})).monitor.OTUpperThreshold.get(), 125);
  t.equal(await (await openMonitor(t, { [UPPER_LIMIT]: 3 })).monitor.OTUpperThreshold.get(), -273.8195);
});

t.test('a limit is written on the scale that Ref selects, and keeps the shutdown bits', async (t) => {
  for (const [flags, code] of [
    [INTERNAL_REFERENCE, 3053],
    [{}, 3045],
  ] as const) {
    const { link, monitor } = await openMonitor(t, { ...flags, [UPPER_LIMIT]: 3 });
    await monitor.OTUpperThreshold.set(100);
    t.equal(link.words.get(BASE + UPPER_LIMIT), (code << 4) | 3);
  }
});

t.test('setting the default limit stores its code, so that enabling shutdown does not apply code 0', async (t) => {
  const { link, monitor } = await openMonitor(t, INTERNAL_REFERENCE);
  await monitor.setAll({ OTUpperThreshold: 125, OTAutomaticShutdown: 3 });
  t.equal(link.words.get(BASE + UPPER_LIMIT), (3257 << 4) | 3);
});

t.test('a limit out of range fails the batch before any write', async (t) => {
  const { link, monitor } = await openMonitor(t, INTERNAL_REFERENCE);
  const error = await captureError(monitor.setAll({ OTAutomaticShutdown: 3, OTUpperThreshold: 300 }));
  t.match(error.message, /OTUpperThreshold/);
  t.strictSame(link.getWrites(), []);
});

for (const [celsius, expected] of [
  [-41, /temperature is unknown/],
  [-40, /^$/],
  [85, /^$/],
  [86, /at 86 degC/],
]) {
  t.test(`the health message at ${celsius} degC matches ${expected}`, async (t) => {
    t.match(evaluateCheck(systemMonitor, 'Temperature', { Temperature: celsius }).message, expected);
  });
}

t.test("a limit that restates the stored code on the internal reference's scale keeps that code", async (t) => {
  const { link, monitor } = await openMonitor(t, { 0x55c: 3015 << 4 });
  await monitor.OTLowerThreshold.set(95.376);
  t.equal(link.words.get(BASE + 0x55c), 3015 << 4);
});
