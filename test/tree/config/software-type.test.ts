import t from 'tap';
import { createValueType } from '../../../tree/config/software-type.ts';

t.test('the default type is float, or enum if there are labels', async (t) => {
  t.equal(createValueType({ min: 1, max: 1 }, 'V').type, 'float');
  t.hasStrict(createValueType({ enum: { '0x2': 'Fast' } }, 'V'), { type: 'enum', enum: { 2: 'Fast' } });
});

t.test('a key that conflicts with the type is rejected', async (t) => {
  for (const [spec, key] of [
    [{ type: 'fixed' }, 'type'],
    [{ type: 'enum' }, 'type'],
    [{ type: 'int', enum: { 0: 'Off' } }, 'enum'],
    [{ bits: 8 }, 'bits'],
    [{ type: 'bool', min: 0 }, 'min'],
    [{ type: 'string', max: 0 }, 'max'],
    [{ format: 'x' }, 'format'],
    [{ min: 2, max: 1 }, 'min'],
  ])
    t.throws(() => createValueType(spec, 'V'), { key });
});
