import t from 'tap';
import { formatBitRange, formatKind } from '../../../tree/model/summary.ts';

for (const [info, kind, bitRange] of [
  [{ kind: 'device' }, 'device', ''],
  [{ kind: 'command', bit: 3 }, 'command', '3'],
  [{ type: 'uint', bit: 8, bits: 8, access: 'ro' }, 'uint8 ro', '15:8'],
  [{ type: 'int', bit: 0, bits: 4, length: 2, stride: 8, access: 'rw' }, 'int4[2] rw', '11:0'],
  [{ type: 'bool', bit: 0, bits: 1, access: 'rw' }, 'bool rw', '0'],
  [{ type: 'enum', bits: 2, access: 'rw' }, 'enum rw', ''],
  [{ type: 'string', bits: 8, access: 'rw' }, 'string rw', ''],
  [{ type: 'float', access: 'rw' }, 'float rw', ''],
] as const) {
  t.test(`the summary of a ${kind} node`, async (t) =>
    t.strictSame([formatKind(info), formatBitRange(info)], [kind, bitRange]),
  );
}
