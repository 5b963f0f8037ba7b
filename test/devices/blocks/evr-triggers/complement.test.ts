import t from 'tap';
import { open } from '../../../../tools/api/open.ts';

/** From EvrV2TrigReg.vhd of lcls-timing-core 1f9c410. */
const FIRMWARE_BITS = { ComplEn: 28, ComplAnd: 29 };

for (const [name, bit] of Object.entries(FIRMWARE_BITS)) {
  t.test(`${name} sets bit ${bit}`, async (t) => {
    await using root = await open({ board: 'encoder-kcu105', sim: true });
    const [field] = root.find(`**.${name}`);
    await field.set(1);
    t.strictSame(await field.words(), [2 ** bit]);
  });
}
