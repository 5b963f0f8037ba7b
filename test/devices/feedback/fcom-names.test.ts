import t from 'tap';
import { fcomIdOf } from '../../../devices/feedback/fcom-names.ts';

for (const [name, expectedId] of Object.entries({
  'BPMS:LI21:201': 0x1049_00d1,
  'BLEN:IN20:1:AIMAX': 0x1088_0009,
  'TCAV:NONE:65527': 0x10c1_ffff,
  'BPMS:BSY0:1': 0x1052_038d,
})) {
  t.test(`${name} has the id 0x${expectedId.toString(16)}`, async (t) => t.equal(fcomIdOf(name), expectedId));
}

for (const name of ['XCOR:LI21:201', 'BPMS:LI21:X', 'BPMS:LI21:0', 'BPMS:LI21:65528', 'TCAV:LI24:800:TC3_PDES']) {
  t.test(`${name} has no id`, async (t) => t.equal(fcomIdOf(name), undefined));
}
