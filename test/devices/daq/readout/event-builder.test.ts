import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { EventBuilder } from '../../../../devices/daq/readout/event-builder.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { forAll } from '../../../support/seeded.ts';
import { createEvents } from './batches.ts';

const SOURCES = [
  { name: 'A', group: 0 },
  { name: 'B', group: 0 },
  { name: 'Slow', group: 1 },
];

/** Most pulses are identical, which produces long ranges. `lostMask` has a bit for each source. */
const PULSE = fc.oneof(
  { weight: 8, arbitrary: fc.constant({ groups: 1, lostMask: 0 }) },
  {
    weight: 1,
    arbitrary: fc.record({ groups: fc.integer({ min: 0, max: 3 }), lostMask: fc.constantFrom(0, 0, 1, 2, 4) }),
  },
);

const getPosition = (pulseId, source) => (source === 0 ? 3 * pulseId : pulseId);
const isExpected = ({ groups }, source) => (groups & (1 << SOURCES[source].group)) !== 0;
const isDelivered = (pulse, source) => isExpected(pulse, source) && !(pulse.lostMask & (1 << source));

function createBuilder(sourceCount) {
  const tapped = [];
  const exposures = [];
  const builder = new EventBuilder(SOURCES.slice(0, sourceCount), new Set([(event) => tapped.push(event)]));
  builder.exposures = { fast: 0, slow: 1, spacing: 1, onExposure: (exposure) => exposures.push(exposure) };
  const inputs = Array.from({ length: sourceCount }, (_, source) => builder.createInput(source, true));
  return { builder, inputs, tapped, exposures };
}

/** Each of `deliveries` is a source index and a batch size. */
function assertBuiltEvents(patterns, deliveries) {
  const pulses = patterns.map((pattern, index) => ({ ...pattern, id: index + 1 }));
  const { builder, inputs, tapped, exposures } = createBuilder(SOURCES.length);
  builder.comparison = { sources: [0, 1], getScales: () => [1, 3] };
  const queues = SOURCES.map((_, source) => pulses.filter((pulse) => isDelivered(pulse, source)));
  for (const [source, size] of [...deliveries, ...SOURCES.map((_, index) => [index, Infinity])]) {
    const rows = queues[source].splice(0, size);
    const columns = {
      groups: rows.map(({ groups }) => groups),
      position: rows.map(({ id }) => getPosition(id, source)),
    };
    if (rows.length > 0)
      inputs[source].events(
        createEvents(
          rows.map(({ id }) => id),
          columns,
        ),
      );
  }
  for (const input of inputs) input.transition({ name: 'Disable', pulseId: pulses.length + 1 });

  const built = pulses.filter((pulse) => SOURCES.some((_, source) => isDelivered(pulse, source)));
  const incomplete = built.filter((pulse) =>
    SOURCES.some((_, source) => isExpected(pulse, source) && !isDelivered(pulse, source)),
  );
  const slowIds = built.filter(({ groups }) => groups & 2).map(({ id }) => id);
  const countShots = (endId, index) =>
    built.filter(({ id, groups }) => groups & 1 && id > slowIds[index] && id <= endId).length;
  assert.deepEqual([builder.built, builder.incomplete], [built.length, incomplete.length]);
  assert.deepEqual(
    exposures.map(({ shots }) => shots),
    slowIds.slice(1).map(countShots),
  );
  const compared = built.filter((pulse) => isDelivered(pulse, 0) && isDelivered(pulse, 1));
  assert.deepEqual([builder.discrepancy.count, builder.discrepancy.maxError], [compared.length, 0]);
  for (const [index, { pulseId, sources }] of tapped.entries()) {
    assert(pulseId > (tapped[index - 1]?.pulseId ?? 0));
    const expected = SOURCES.flatMap(({ name }, source) =>
      isDelivered(pulses[pulseId - 1], source) ? [[name, getPosition(pulseId, source)]] : [],
    );
    assert.deepEqual(Object.entries(sources), expected);
  }
}

t.test('events are joined by pulse id, for any frame loss and interleaving', async (t) => {
  const deliveries = fc.array(fc.tuple(fc.nat(2), fc.nat(30)), { maxLength: 20 });
  await t.resolves(forAll([fc.array(PULSE, { minLength: 80, maxLength: 120 }), deliveries], assertBuiltEvents, 300));
});

t.test('an event is built as soon as every source has reached its pulse', async (t) => {
  const { inputs, tapped } = createBuilder(2);
  inputs[0].events(createEvents([5], { position: [7] }));
  t.strictSame(tapped, []);
  inputs[1].events(createEvents([5], { position: [8] }));
  t.strictSame(tapped, [{ pulseId: 5, groups: 1, sources: { A: 7, B: 8 }, slowUpdate: false }]);
});

t.test('only a SlowUpdate on the same pulse sets slowUpdate', async (t) => {
  const { inputs, tapped } = createBuilder(2);
  for (const [pulseId, name] of [
    [5, 'SlowUpdate'],
    [6, 'Disable'],
  ]) {
    inputs[0].events(createEvents([pulseId]));
    inputs[0].transition({ name, pulseId });
    inputs[1].events(createEvents([pulseId]));
  }
  t.strictSame(
    tapped.map(({ slowUpdate }) => slowUpdate),
    [true, false],
  );
});

t.test('a position is NaN if its event has damage other than Truncated, or its source has no position', async (t) => {
  const { builder, inputs, tapped } = createBuilder(1);
  inputs[0].events(createEvents([1], { position: [7], damage: [DAMAGE.Truncated] }));
  inputs[0].events(createEvents([2], { position: [7], damage: [DAMAGE.OutOfSynch] }));
  builder.createInput(0, false).events(createEvents([3], { position: [7] }));
  t.strictSame(
    tapped.map(({ sources }) => sources.A),
    [7, NaN, NaN],
  );
});

for (const [differences, maxError] of [
  [[0, 0, 0, 4], 3],
  [[0, 0, 0, -4], 3],
]) {
  t.test(`the discrepancy of ${differences.join()} excludes the mean offset and damaged events`, async (t) => {
    const { builder, inputs } = createBuilder(2);
    builder.comparison = { sources: [0, 1], getScales: () => [1, 1] };
    t.strictSame([builder.discrepancy.rms, builder.discrepancy.maxError], [0, 0]);
    const position = [...differences, 999].map((difference) => 100 + difference);
    inputs[0].events(createEvents([1, 2, 3, 4, 5], { position, damage: [0, 0, 0, 0, DAMAGE.OutOfSynch] }));
    inputs[1].events(createEvents([1, 2, 3, 4, 5]));
    t.strictSame([builder.discrepancy.rms, builder.discrepancy.maxError], [Math.sqrt(3), maxError]);
  });
}

for (const [name, expected] of [
  ['SlowUpdate', [{ pulseId: 5, shots: 2, lost: 2 }]],
  ['Disable', []],
]) {
  t.test(`a ${name} ${expected.length > 0 ? 'continues' : 'discards'} the current exposure`, async (t) => {
    const { inputs, exposures } = createBuilder(1);
    inputs[0].events(createEvents([1, 2], { groups: [3, 1] }));
    inputs[0].transition({ name, pulseId: 3 });
    inputs[0].events(createEvents([5], { groups: [3] }));
    t.strictSame(exposures, expected);
  });
}

t.test('stale rows of a compacted queue are not built', async (t) => {
  const { builder, inputs } = createBuilder(1);
  for (let pulseId = 1; pulseId <= 20; pulseId++) inputs[0].events(createEvents([pulseId]));
  t.equal(builder.built, 20);
});

t.test("a range ends at a lagging source's latest pulse, and at a change of groups", async (t) => {
  const { builder, inputs } = createBuilder(3);
  for (const source of [0, 1]) inputs[source].events(createEvents([1, 2, 3, 4, 5], { groups: [1, 1, 1, 1, 3] }));
  inputs[2].transition({ name: 'SlowUpdate', pulseId: 2 });
  t.equal(builder.built, 2);
  inputs[2].transition({ name: 'SlowUpdate', pulseId: 9 });
  t.hasStrict(builder, { built: 5, incomplete: 1 });
});
