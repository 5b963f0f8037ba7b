import t from 'tap';
import { MAX_FIELD_WORDS, checkField } from '../../../tree/model/field-limits.ts';
import { defineField } from '../../../tree/model/fields.ts';

const ALARM = { message: '', severity: 'error' };
const checkOptions = ({ type = 'uint', ...options }) => checkField(defineField(type, 0, '', options), 'Field');

/** The YAML key that the error reports, the last valid options, and the first invalid options. */
const BOUNDARIES = [
  ['bits', { bits: 1 }, { bits: 0 }],
  ['bits', { bits: 65_536 }, { bits: 65_537 }],
  ['bits', { bits: 2 }, { bits: 1.5 }],
  ['bits', { type: 'float', bits: 64 }, { type: 'float', bits: 48 }],
  ['bits', { type: 'string', bits: 8 }, { type: 'string', bits: 9 }],
  ['bits', { type: 'fixed', bits: 53, fraction: 0 }, { type: 'fixed', bits: 54, fraction: 0 }],
  ['fraction', { type: 'fixed', fraction: -1 }, { type: 'fixed', fraction: 0.5 }],
  ['strideBits', { length: 2, stride: 32 }, { length: 2, stride: 31 }],
  ['length', { length: 1 }, { length: 0 }],
  ['length', { length: MAX_FIELD_WORDS }, { length: MAX_FIELD_WORDS + 1 }],
  ['kind', { alarm: ALARM }, { type: 'string', alarm: ALARM }],
  ['kind', { type: 'bool', alarm: ALARM }, { type: 'enum', enum: {}, alarm: ALARM }],
  ['enum', { type: 'enum', bits: 2, enum: { 3: 'a' } }, { type: 'enum', bits: 2, enum: { 4: 'a' } }],
  ['min', { min: 1, max: 1 }, { min: 2, max: 1 }],
] as const;

for (const [key, valid, invalid] of BOUNDARIES) {
  t.test(`${JSON.stringify(valid)} is valid, and ${JSON.stringify(invalid)} is not`, async (t) => {
    t.doesNotThrow(() => checkOptions(valid));
    t.throws(() => checkOptions(invalid), { kind: 'input', key });
  });
}

t.test('min and max must each fit the field', async (t) => {
  t.doesNotThrow(() => [{ min: 0 }, { max: 255 }].forEach((bound) => checkOptions({ bits: 8, ...bound })));
  t.throws(() => checkOptions({ bits: 8, min: -1 }), /^The min of Field must be/);
  t.throws(() => checkOptions({ bits: 8, max: 256 }), /^The max of Field must be/);
});
