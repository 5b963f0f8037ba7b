import t from 'tap';
import {
  ANALOG_INPUT,
  CELSIUS_EXTERNAL_REFERENCE,
  CELSIUS_INTERNAL_REFERENCE,
  MAX_CODE,
  SUPPLY,
  decodeGain,
  decodeOffset,
  decodeSigned,
  decodeUnsigned,
  encodeUnsigned,
} from '../../../../devices/blocks/system-monitor/transfer-functions.ts';

t.test("a signed code is two's complement", async (t) => {
  const values = [0, 0x7ff, 0x800, 0xfff].map((code) => decodeSigned(SUPPLY, code));
  t.strictSame(values, [0, 1.5 - 3 / 4096, -1.5, -3 / 4096]);
});

t.test('an offset coefficient has 10 bits', async (t) => {
  t.equal(decodeOffset(SUPPLY, 0xff8), (-2 * 3) / 1024);
  t.equal(decodeOffset(ANALOG_INPUT, 0xffb), -2 / 1024);
  t.equal(decodeOffset(ANALOG_INPUT, 0x007), 1 / 1024);
});

t.test('the gain coefficient is sign and magnitude, with no negative zero', async (t) => {
  t.strictSame([0x44, 0x04, 0x7f, 0x3f].map(decodeGain), [0.4, -0.4, 6.3, -6.3]);
  t.ok(Object.is(decodeGain(0), 0));
});

t.test('every temperature code survives three decimals', async (t) => {
  const codes = Array.from({ length: MAX_CODE + 1 }, (_, code) => code);
  for (const scale of [CELSIUS_INTERNAL_REFERENCE, CELSIUS_EXTERNAL_REFERENCE]) {
    const changed = codes.filter((code) => encodeUnsigned(scale, +decodeUnsigned(scale, code).toFixed(3)) !== code);
    t.strictSame(changed, []);
  }
});
