import t from 'tap';
import { Registers } from '../../../tree/emulation/registers.ts';
import { at, device, times } from '../../../tree/model/devices.ts';
import { uint } from '../../../tree/model/fields.ts';
import { local } from '../../../tree/model/software.ts';

const LANE_STRIDE = 0x100;
const PROXIED_ADDRESS = 0x400;
const lane = device('', { Low: uint(4, '', { bits: 8 }), High: uint(4, '', { bit: 8, bits: 8 }) });
const MAP = device('', {
  Top: uint(0, ''),
  Note: local('', ''),
  Lane: times(2, (index) => at(LANE_STRIDE * (index + 1), lane)),
  Proxied: at(PROXIED_ADDRESS, lane, { via: (outer) => outer }),
});

t.test('paths select children, array members and the parent', async (t) => {
  const root = new Registers(MAP).getBlock();
  t.strictSame(
    root.getBlocks('Lane').map(({ address }) => address),
    [LANE_STRIDE, 2 * LANE_STRIDE],
  );
  t.equal(root.getField('Lane[1].Low').address, 2 * LANE_STRIDE + 4);
  t.equal(root.getBlock('Lane[1]').getField('../Top').address, 0);
  t.equal(root.getField('Top'), root.getField('Top'), 'fields are cached');
});

t.test('has checks each segment of a path', async (t) => {
  const root = new Registers(MAP).getBlock();
  t.strictSame(
    ['Lane[1].Low', 'Lane[2].Low', 'Lane[0].Top'].map((path) => root.has(path)),
    [true, false, false],
  );
});

t.test('a missing member, or one of another kind, is an error', async (t) => {
  const root = new Registers(MAP).getBlock();
  t.throws(() => root.getField('Tap'), /field Tap\. Did you mean "Top"/);
  t.throws(() => root.getBlock('Top'), /device Top/);
});

t.test("a proxied device is not on the board's bus", async (t) => {
  t.throws(() => new Registers(MAP).read(PROXIED_ADDRESS + 4, 1), { kind: 'bus' });
});

t.test('add maps a field that the map omits', async (t) => {
  const registers = new Registers(MAP);
  registers.getBlock().add(uint(8, '')).put(3);
  t.equal(registers.read(8, 1)[0], 3);
});

t.test("beforeAccess runs once for each access to a descendant's word", async (t) => {
  const registers = new Registers(MAP);
  let callCount = 0;
  registers.getBlock().beforeAccess(() => callCount++);
  registers.write(LANE_STRIDE + 4, registers.read(LANE_STRIDE + 4, 1));
  t.equal(callCount, 2);
});

t.test('onPowerUp runs immediately, and after the reset of each restart', async (t) => {
  const registers = new Registers(MAP);
  const root = registers.getBlock();
  let startCount = 0;
  root.onPowerUp(() => root.put('Top', ++startCount));
  registers.powerUp();
  t.equal(root.get('Top'), 2);
});
