import * as fc from 'fast-check';
import t from 'tap';
import { parseSlowUpdate } from '../../../devices/daq/layout.ts';
import { parseRate } from '../../../devices/timing/rates.ts';
import { InputError } from '../../../tree/base/errors.ts';
import { parseDuration, parseFrequency } from '../../../tree/base/quantity.ts';

const DURATIONS_MS = { '250ms': 250, '1.5 s': 1500, '100us': 0.1, '100µs': 0.1, '2MIN': 120_000, '1e3ns': 0.001, 0: 0 };
const FREQUENCIES_HZ = { '1kHz': 1000, '1 KHZ': 1000, '.5hz': 0.5, '1mHz': 0.001, '1MHz': 1e6, '1MHZ': 1e6 };

for (const [text, expected] of Object.entries(DURATIONS_MS))
  t.test(`${text} is ${expected} ms`, async (t) => t.equal(parseDuration(text), expected));

for (const [text, expected] of Object.entries(FREQUENCIES_HZ))
  t.test(`${text} is ${expected} Hz`, async (t) => t.equal(parseFrequency(text), expected));

for (const text of ['5', '-1s', '1.2.3s', '1,5s', 's', '1e999s', '5Hz', ''])
  t.test(`"${text}" is not a duration`, async (t) => t.throws(() => parseDuration(text), InputError));

t.test('a bare number takes the default unit', async (t) => t.equal(parseDuration('5', 's'), 5000));

t.test('mhz is ambiguous, and both readings are named', async (t) => {
  t.throws(() => parseFrequency('1mhz'), /1mHz or 1MHz/);
});

t.test('any non-negative number is read back in its base unit', async (t) => {
  const isReadBack = (value) => parseFrequency(`${value}Hz`) === value && parseDuration(`${value} ms`) === value;
  await t.resolves(async () =>
    fc.assert(fc.property(fc.double({ min: 0, max: 1e30, noNaN: true }), isReadBack), { seed: 1, numRuns: 1000 }),
  );
});

t.test('any text gives a finite duration or an InputError', async (t) => {
  const isHandled = (text) => {
    try {
      return Number.isFinite(parseDuration(text));
    } catch (error) {
      return error instanceof InputError;
    }
  };
  await t.resolves(async () =>
    fc.assert(fc.property(fc.stringMatching(/^[\d.e+ msunih-]{0,8}$/), isHandled), { seed: 1, numRuns: 1000 }),
  );
});

t.test('a SlowUpdate rate may have a prefix', async (t) => t.equal(parseSlowUpdate('1kHz'), 1000));

t.test('a SlowUpdate rate above the limit is rejected', async (t) =>
  t.throws(() => parseSlowUpdate('1.1kHz'), /up to 1000Hz/),
);

for (const [text, name] of Object.entries({ '1000 Hz': '1kHz', '1MHz': '929kHz', ac120hz: 'AC60Hz@1+4' }))
  t.test(`the trigger rate ${text} is ${name}`, async (t) => t.equal(parseRate(text, 'slowest-first').name, name));

t.test('a millihertz is not a trigger rate', async (t) => {
  t.throws(() => parseRate('1mHz', 'slowest-first'), /not a trigger rate/);
});
