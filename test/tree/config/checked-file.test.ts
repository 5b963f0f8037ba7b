import { Ajv } from 'ajv';
import t from 'tap';
import { CheckedFile } from '../../../tree/config/checked-file.ts';
import { formatLocation } from '../../../tree/config/yaml-file.ts';
import { writeYamlFile } from '../../support/yaml-files.ts';

const validate = new Ajv({ allErrors: true, verbose: true, strict: false }).compile({
  type: 'object',
  additionalProperties: false,
  properties: {
    count: { $ref: '#/$defs/count' },
    scale: { type: 'number' },
    isOn: { type: 'boolean' },
    label: { type: 'string' },
    raw: { type: ['string', 'number'], 'x-text': true },
    mode: { enum: ['Fast', 'Slow'] },
    counts: { type: 'array', items: { $ref: '#/$defs/count' } },
    lanes: {
      type: 'object',
      propertyNames: { pattern: '^[a-z/]+$', description: 'lowercase' },
      additionalProperties: { type: 'object', required: ['id'] },
    },
  },
  $defs: { count: { type: 'integer', minimum: 0 } },
});
const readFile = (t, text) => new CheckedFile(writeYamlFile(t, text), validate);

t.test('the schema determines the type of each scalar', async (t) => {
  const { data } = readFile(
    t,
    `{ COUNT: '0x10', scale: 1.5, ison: yes, label: true, raw: 1, mode: fast, counts: [2] }`,
  );
  t.strictSame(data, { count: 16, scale: 1.5, isOn: true, label: 'true', raw: '1', mode: 'Fast', counts: [2] });
});

t.test('getLocation returns a value, a key, or the container of a missing key', async (t) => {
  const file = readFile(t, 'label: a\ncounts: [1, 2]');
  const { data } = file;
  const locations = [[data, 'counts'], [data, 'counts', 'key'], [data.counts, 1], [data.counts, 2], [{}]];
  t.strictSame(
    locations.map((args) => formatLocation(file.getLocation(...args)).split('.yml:')[1]),
    ['2:9', '2:1', '2:13', '2:9', '1:1'],
  );
});

for (const [text, expected] of [
  ['[]', '1:1: The file must be a map of names and values; received a list.'],
  ['count:', '1:7: "count" must be an integer; received no value.'],
  ['count: { a: 1 }', '1:8: "count" must be an integer; received a map of names and values.'],
  ['count: 9007199254740993', '1:8: "count" must be an integer; received "9007199254740993".'],
  ['counts: [1, -1]', '1:13: "counts" must be >= 0.'],
  ['mode: Off', '1:7: "mode" must be Fast or Slow; received "Off".'],
  ['lanes: { a/b: {} }', '1:15: "a/b" requires "id".'],
  ['lanes: { A: { id: 1 } }', '1:10: "A" must be lowercase.'],
  ['{ label: a, cuont: 1 }', '1:13: The file has no "cuont". Did you mean "count"?'],
]) {
  t.test(`${text} is reported once, with its location`, async (t) => {
    const { errors } = t.throws(() => readFile(t, text));
    t.strictSame(
      errors.map(({ message }) => message.split('.yml:')[1]),
      [expected],
    );
  });
}
