import t from 'tap';
import { completePath } from '../../../tree/model/completion.ts';
import { device } from '../../../tree/model/devices.ts';
import { local } from '../../../tree/model/software.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';

const root = await createSoftwareTree(t, {
  Enable: local('', false),
  Encoder: device('', { Mode: local('', 'Fast', { enum: { 0: 'Fast', 1: 'Slow' } }), Gain: local('', 0) }),
});

for (const [text, expected] of Object.entries({
  en: ['Enable', 'Encoder.'],
  'Encoder.m': ['Encoder.Mode'],
  'Enable=': ['Enable=true', 'Enable=false'],
  'Encoder.Mode=s': ['Encoder.Mode=Slow'],
  'Encoder.Gain=': [],
  'Missing.': [],
})) {
  t.test(`${text} has ${expected.length} completions`, async (t) => t.strictSame(completePath(root, text), expected));
}

t.test('isCandidate filters values, but not devices', async (t) => {
  t.strictSame(
    completePath(root, '', () => false),
    ['Encoder.'],
  );
});
