import t from 'tap';
import { QUALITIES, convertSeverityToQuality, getWorseQuality } from '../../../devices/feedback/quality.ts';

t.test('getWorseQuality returns the later entry of QUALITIES, in either argument order', async (t) => {
  const names = Object.keys(QUALITIES);
  for (const [index, worse] of names.slice(1).entries())
    t.strictSame([getWorseQuality(names[index], worse), getWorseQuality(worse, names[index])], [worse, worse]);
});

t.test('an EPICS severity above major is invalid', async (t) => {
  t.strictSame([0, 1, 2, 3, 4].map(convertSeverityToQuality), ['good', 'minor', 'major', 'invalid', 'invalid']);
});
