import t from 'tap';
import { decodeRateWord, isSubsetRate, parseRate } from '../../../devices/timing/rates.ts';

const parse = (name: string) => parseRate(name, 'slowest-first');

t.test('the two numberings index the fixed markers in opposite order', async (t) => {
  t.hasStrict(parse('10Hz'), { word: 1, spacing: 91_000 });
  t.hasStrict(parseRate('10Hz', 'fastest-first'), { word: 5, spacing: 91_000 });
});

t.test('1MHz is an alias of 929kHz', async (t) => {
  t.strictSame(parse('1 MHz'), parse('929kHz'));
});

t.test('AC120Hz is timeslots 1 and 4 at 60 Hz', async (t) => {
  t.strictSame(parse('AC120Hz'), { name: 'AC60Hz@1+4', word: 0x404d, hz: 120, spacing: 7738 });
});

t.test('AC spacing is the minimum gap, including the gap between cycles', async (t) => {
  t.equal(parse('AC60Hz@1+6').spacing, 2579);
});

t.test('an event code selects a control word and a bit, and has no known frequency', async (t) => {
  t.strictSame(parse('code287'), { name: 'code287', word: 0x910f, hz: undefined, spacing: 1 });
});

for (const name of ['', '2kHz', 'code288', 'AC7Hz', 'AC60Hz@7', 'AC120Hz@1']) {
  t.test(`"${name}" is rejected`, async (t) => {
    t.throws(() => parse(name), /is not a trigger rate/);
  });
}

t.test('a word with an unused marker, no timeslot, an invalid code or copper mode has no rate', async (t) => {
  for (const word of [7, 0x400e, 0x4005, 0x9200, 0xc000]) t.equal(decodeRateWord(word, 'slowest-first'), undefined);
});

t.test('a fixed rate is a subset of the faster fixed rates only', async (t) => {
  t.equal(isSubsetRate(parse('10Hz'), parse('71kHz')), true);
  t.equal(isSubsetRate(parse('71kHz'), parse('10Hz')), false);
});

t.test('an AC rate is a subset of itself and of 929kHz, but not of 71kHz', async (t) => {
  t.strictSame(
    ['AC10Hz', '929kHz', '71kHz'].map((name) => isSubsetRate(parse('AC10Hz'), parse(name))),
    [true, true, false],
  );
});

t.test('the name of an AC rate omits only the default timeslot', async (t) => {
  t.strictSame(
    ['AC10Hz@1', 'AC10Hz@2'].map((name) => parse(name).name),
    ['AC10Hz', 'AC10Hz@2'],
  );
});

t.test('a fixed rate is not a subset of an event code, or an event code of another', async (t) => {
  t.strictSame(
    ['10Hz', 'code273'].map((name) => isSubsetRate(parse(name), parse('code272'))),
    [false, false],
  );
});
