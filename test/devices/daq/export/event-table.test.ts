import * as fc from 'fast-check';
import t from 'tap';
import { createArrayField, createScalarField, createXtcBlock } from '../../../../devices/daq/recorder/blocks.ts';
import { createEncoderPayload, describeAxis } from '../../../../devices/encoder/quadrature/xtc2-blocks.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { joinRun } from './runs.ts';

const { DroppedContribution, MissingData, OutOfSynch } = DAMAGE;

function createEncoderStream(times, positions, damage) {
  const detector = { detName: 'mono', segment: 0 };
  const payload = createEncoderPayload(detector);
  const zeros = new Uint8Array(times.length);
  const homing = {
    countsPerMicroradian: 4,
    sign: -1,
    offsetMicroradians: 10,
    state: 'homed',
    checkedAgainstAbsolute: false,
  };
  const blocks = payload.columns({
    position: Int32Array.from(positions),
    errors: zeros,
    missedTriggers: zeros,
    latches: zeros,
  });
  return { times, damage, blocks, events: payload.blocks, configuration: [describeAxis(detector, homing)] };
}

const createDetectorStream = (fields, block, options) => ({
  events: [createXtcBlock('diode', 'diode', 'raw', [1, 0, 0], fields)],
  blocks: [block],
  ...options,
});

t.test('an event that one stream lacks has a row, which is marked', async (t) => {
  const columns = await joinRun(t, createEncoderStream([100, 102], [-8, 2]), { times: [101, 102, 103] });
  t.strictSame(
    columns.timestamp,
    [100n, 101n, 102n, 103n].map((seconds) => seconds << 32n),
  );
  t.strictSame(columns.time, [98, 99, 100, 101]);
  t.strictSame(columns.position, [-8, NaN, 2, NaN]);
  t.strictSame(columns.angle, [12, NaN, 9.5, NaN]);
  t.strictSame(columns.value, [0, 101, 102, 103]);
  t.strictSame(columns.damage, [DroppedContribution, DroppedContribution, 0, DroppedContribution]);
  t.strictSame(columns.damage_probe, [DroppedContribution, 0, 0, 0]);
});

t.test("damage in the encoder's stream makes its position NaN, and damage in another stream does not", async (t) => {
  const columns = await joinRun(t, createEncoderStream([100, 101], [1, 2], [OutOfSynch, 0]), {
    damage: [0, MissingData],
  });
  t.strictSame(columns.position, [NaN, 2]);
  t.strictSame(columns.recorded_position, [1, 2]);
  t.strictSame(columns.damage, [OutOfSynch, MissingData]);
});

t.test('a missing sample or block is marked, and its float is NaN', async (t) => {
  const block = { present: Uint8Array.of(1, 1, 0), columns: { charge: Float64Array.of(1.5, 0, 0) } };
  const options = { times: [100, 101, 102], damage: [0, MissingData, 0] };
  const columns = await joinRun(t, createDetectorStream([createScalarField('charge', 'DOUBLE')], block, options));
  t.strictSame(columns.charge, [1.5, NaN, NaN]);
  t.strictSame(columns.damage, [0, MissingData, MissingData]);
});

t.test("a field with a name in use gets its detector's name as a prefix", async (t) => {
  const fields = [createArrayField('position', 'UINT8', 5), createScalarField('step', 'INT16')];
  const block = { columns: { position: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), step: Int16Array.of(-1, -2) } };
  const columns = await joinRun(t, createDetectorStream(fields, block), createEncoderStream([100, 101], [3, 4]));
  t.strictSame(columns.position, [3, 4]);
  t.strictSame(columns.diode_position, [...block.columns.position]);
  t.strictSame(columns.diode_step, [-1, -2]);
});

t.test('rows continue across read buffers and batches', async (t) => {
  const times = Array.from({ length: 70_000 }, (_, index) => 100 + index);
  const scan = { motors: ['x'], positions: { x: 2.5 } };
  const columns = await joinRun(t, { times: [100], ...scan }, { times });
  t.ok(columns.probe_value.join() === times.join());
  t.strictSame(new Set(columns.scan_x), new Set([2.5]));
  t.strictSame(new Set(columns.value.slice(1)), new Set([0]));
});

t.test('the scan value of a damaged BeginStep is NaN', async (t) => {
  const columns = await joinRun(t, {
    motors: ['x'],
    positions: { x: 0 },
    transitionDamage: { BeginStep: MissingData },
  });
  t.strictSame(columns.scan_x, [NaN, NaN]);
});

t.test('ranges of events are joined like single events, for any overlap of three streams', async (t) => {
  // 20,000 events exceed the first read buffer, after which the cursor merges events into ranges.
  const prefixMasks = Array.from({ length: 20_000 }, () => 7);
  const segments = await fc.sample(fc.record({ mask: fc.nat(7), length: fc.integer({ min: 1, max: 40 }) }), {
    seed: 1,
    numRuns: 1000,
  });
  const masks = [...prefixMasks, ...segments.flatMap(({ mask, length }) => Array(length).fill(mask))];
  const ticks = [...masks.keys()];
  const getTime = (tick) => 100 + tick / 500;
  const hasTick = (stream, tick) => (masks[tick] >> stream) & 1;
  const getDamage = (stream, tick) => (tick % (97 + stream) === 0 ? OutOfSynch : 0);
  const streams = [0, 1, 2].map((stream) => {
    const ids = ticks.filter((tick) => hasTick(stream, tick));
    const options = { times: ids.map(getTime), damage: ids.map((tick) => getDamage(stream, tick)) };
    const block = { columns: { [`id${stream}`]: Float64Array.from(ids) } };
    return createDetectorStream([createScalarField(`id${stream}`, 'DOUBLE')], block, options);
  });
  const columns = await joinRun(t, ...streams);
  const rows = ticks.filter((tick) => masks[tick] !== 0);
  t.ok(columns.time.map((time) => Math.round((time - 98) * 500)).join() === rows.join(), 'time');
  for (const stream of [0, 1, 2])
    t.ok(columns[`id${stream}`].join() === rows.map((tick) => (hasTick(stream, tick) ? tick : NaN)).join(), 'values');
  const getRowDamage = (tick) =>
    [0, 1, 2].reduce(
      (bits, stream) => bits | (hasTick(stream, tick) ? getDamage(stream, tick) : DroppedContribution),
      0,
    );
  t.ok(columns.damage.join() === rows.map(getRowDamage).join(), 'damage');
});
