import t from 'tap';
import { createField } from '../../../tree/config/user-field.ts';

for (const [spec, expected] of [
  [{}, { type: 'uint', bits: 32, access: 'rw' }],
  [{ kind: 'strobe' }, { bits: 1, access: 'wo', effect: 'strobe', command: 'strobe' }],
  [{ kind: 'pulse' }, { bits: 1, access: 'wo', effect: 'level', command: 'pulse' }],
  [{ kind: 'counter' }, { access: 'ro', counter: 'wraps' }],
  [{ kind: 'counter', saturates: true }, { counter: 'saturates' }],
  [{ kind: 'errorCounter', description: 'CRC errors' }, { alarm: { message: 'CRC errors', severity: 'warning' } }],
  [{ kind: 'alarm' }, { type: 'bool', bits: 1, access: 'ro', alarm: { severity: 'error' } }],
  [{ kind: 'clearOnRead' }, { access: 'ro', effect: 'clearOnRead' }],
  [{ enum: { '0x2': 'On' } }, { type: 'enum', enum: { 2: 'On' } }],
  [
    { fraction: 4, bits: 8, reset: '1.5' },
    { type: 'fixed', reset: 24 },
  ],
  [{ type: 'int', bits: 8, reset: '-1' }, { reset: 255 }],
  [{ bits: 40, reset: '0x100000000' }, { reset: 1n << 32n }],
  [{ kind: 'posted' }, { bits: 1, effect: 'strobe', command: 'posted' }],
  [
    { kind: 'alarm', bits: 4, bit: 2 },
    { type: 'uint', bit: 2, alarm: { message: 'Gain is raised' } },
  ],
  [{ kind: 'fifo' }, { effect: 'fifo' }],
  [
    { type: 'float', bit: 0, format: '.3f' },
    { bits: 32, format: '.3f' },
  ],
  [{ type: 'int', format: 'x' }, { format: 'x' }],
  [{ format: 'd' }, { format: 'd' }],
  [{ fraction: 1, signed: true }, { signed: true }],
  [{ bits: 4, length: 2, strideBits: 8 }, { stride: 8 }],
  [{ reset: '0xffffffff' }, { reset: 0xffff_ffff }],
  [{ type: 'string', bits: 8, reset: '1' }, { reset: 0x31 }],
]) {
  t.test(`the field ${JSON.stringify(spec)} has the implied options`, async (t) => {
    t.hasStrict(createField({ offset: 0, ...spec }, 'Gain'), expected);
  });
}

t.test('a strobe of several bits is not a command', async (t) => {
  t.equal(createField({ offset: 0, kind: 'strobe', bits: 4 }, 'Mask').command, undefined);
});

for (const [spec, key, message] of [
  [{ offset: undefined }, 'offset', /requires "offset"/],
  [{ enum: { On: '1' } }, 'enum', /not an integer/],
  [{ enum: { 1: 'A', '0x1': 'B' } }, 'enum', /duplicate code 1/],
  [{ enum: { 0: 'A', 1: 'A', 2: 'A (1)' } }, 'enum', /"A \(1\)" is also the display text/],
  [{ type: 'enum' }, 'type', /"enum"/],
  [{ type: 'uint', fraction: 2 }, 'type', /"fraction"/],
  [{ signed: true }, 'signed', /type: int/],
  [{ strideBits: 8 }, 'strideBits', /requires "length"/],
  [{ kind: 'pulse', bits: 2 }, 'kind', /requires "value"/],
  [{ kind: 'posted', bits: 2 }, 'kind', /requires "value"/],
  [{ kind: 'strobe', length: 2 }, 'kind', /cannot be a packed array/],
  [{ kind: 'strobe', access: 'rw' }, 'kind', /must be write-only/],
  [{ type: 'float', format: 'x' }, 'format', /integer/],
]) {
  t.test(`the field ${JSON.stringify(spec)} is rejected at the key ${key}`, async (t) => {
    t.throws(() => createField(Object.assign({ offset: 0 }, spec), 'Gain'), { key, message });
  });
}
