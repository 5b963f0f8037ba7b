import t from 'tap';
import {
  BEAM_DESTINATION,
  NO_PULSES,
  PatternModel,
  bucketToTime,
  timeToBucket,
} from '../../../../devices/blocks/pattern-generator/pattern-generator.model.ts';
import { xpmPattern } from '../../../../devices/blocks/xpm/xpm-support.ts';
import { ANY_DESTINATION, parseRate } from '../../../../devices/timing/rates.ts';
import { createRegisters } from '../../../support/block-models.ts';

const NOW_NS = 2_000_000_500;
/** The first bucket of AC timeslots 2 and 7. */
const TIMESLOT_2_PULSE = 2579;
const TIMESLOT_7_PULSE = 15_476;

function createPattern() {
  const fixture = createRegisters(xpmPattern);
  const pattern = new PatternModel(fixture.block, () => NOW_NS);
  const selectRate = (name: string) => pattern.selectPulses(parseRate(name, 'fastest-first').word, ANY_DESTINATION);
  return { ...fixture, pattern, selectRate };
}

t.test('timeToBucket inverts bucketToTime', async (t) => {
  t.equal(timeToBucket(bucketToTime(1_234_567)), 1_234_567);
});

t.test('a fixed rate selects the multiples of its divisor', async (t) => {
  const selection = createPattern().selectRate('71kHz');
  t.strictSame(
    [13, 14].map((pulse) => selection.findNext(pulse)),
    [13, 26],
  );
  t.strictSame([selection.countPulses(13, 26), selection.countPulses(13, 27)], [1, 2]);
});

t.test('an AC rate selects the first bucket of each of its timeslots', async (t) => {
  const selection = createPattern().selectRate('AC60Hz@1+2');
  t.strictSame(
    [0, 1, TIMESLOT_2_PULSE + 1].map((pulse) => selection.findNext(pulse)),
    [0, TIMESLOT_2_PULSE, TIMESLOT_7_PULSE],
  );
  t.equal(selection.countPulses(0, 928_571), 120);
});

t.test('an event code selects the pulses that carry it', async (t) => {
  const { pattern, selectRate } = createPattern();
  t.equal(selectRate('code287').findNext(288), 910 + 287);
  t.strictSame(
    [910 + 287, 910 + 288].map((pulse) => pattern.getEventCode(pulse)),
    [287, -1],
  );
});

for (const [description, word] of Object.entries({
  'a divisor of 0': 9,
  'AC marker 6': 0x400e,
  'control word 18': 0x9200,
  'copper mode': 0xc000,
})) {
  t.test(`${description} selects no pulses`, async (t) => {
    t.equal(createPattern().pattern.selectPulses(word, ANY_DESTINATION), NO_PULSES);
  });
}

t.test('a destination mask must include the beam destination', async (t) => {
  const { pattern } = createPattern();
  t.strictSame(
    [1 << BEAM_DESTINATION, 1].map((mask) => pattern.selectPulses(0, mask).findNext(5)),
    [5, Infinity],
  );
});

t.test('a new divisor applies only after RateReload', async (t) => {
  const { writeFields, selectRate } = createPattern();
  writeFields({ 'FixedRateDiv[1]': 7 });
  t.equal(selectRate('71kHz').findNext(1), 13);
  writeFields({ RateReload: 1 });
  t.equal(selectRate('71kHz').findNext(1), 7);
});

t.test('the divisor fault changes only the 1 kHz rate', async (t) => {
  const { pattern, selectRate } = createPattern();
  pattern.hasWrongKilohertzDivisor = true;
  pattern.reloadDividers();
  t.strictSame(
    ['1kHz', '10kHz'].map((name) => selectRate(name).findNext(1)),
    [1001, 91],
  );
});

t.test('AC markers are set only in the first bucket of a timeslot', async (t) => {
  const { pattern } = createPattern();
  t.strictSame(
    [0, 91, TIMESLOT_7_PULSE].map((pulse) => pattern.getMarkers(pulse)),
    [0xfc7f, 0b111, 0x401],
  );
});

t.test('timeslots cycle from 1 to 6', async (t) => {
  const { pattern } = createPattern();
  const pulses = [TIMESLOT_2_PULSE - 1, TIMESLOT_2_PULSE, TIMESLOT_7_PULSE - 1, TIMESLOT_7_PULSE];
  t.strictSame(
    pulses.map((pulse) => pattern.getTimeslot(pulse)),
    [1, 2, 6, 1],
  );
});

t.test('PulseIdSet loads the current pulse id', async (t) => {
  const { readField, writeFields } = createPattern();
  writeFields({ PulseIdWr: 1234, PulseIdSet: 1 });
  t.equal(readField('PulseIdRd'), 1234);
});
