import t from 'tap';
import {
  NO_PAYLOAD,
  createStreamConsumer,
  describeSlowVariable,
} from '../../../../devices/daq/recorder/source-stream.ts';

for (const [type, bits, expected] of [
  ['enum', 2, 'CHARSTR'],
  ['float', 32, 'DOUBLE'],
  ['uint', 63, 'INT64'],
  ['uint', 64, 'UINT64'],
  ['int', 64, 'INT64'],
  ['uint', 65, 'DOUBLE'],
]) {
  t.test(`a ${bits}-bit ${type} is recorded as ${expected}`, async (t) => {
    t.strictSame(describeSlowVariable({ path: 'A.B', info: { type, bits } }), { name: 'A.B', type: expected });
  });
}

async function listWriterCalls(transition, carriesValues) {
  const calls = [];
  const writer = {
    writeTransition: async (name, _stamp, values) => void calls.push([name, values]),
    markDamage: async (spans, damage) => void calls.push([spans, damage]),
  };
  await createStreamConsumer(writer, NO_PAYLOAD, carriesValues, (operation) => operation).transition(transition);
  return calls;
}

t.test("a transition's values are written only if the stream carries values", async (t) => {
  const transition = { name: 'SlowUpdate', values: { A: 1 } };
  t.strictSame(await listWriterCalls(transition, true), [['SlowUpdate', { A: 1 }]]);
  t.strictSame(await listWriterCalls(transition, false), [['SlowUpdate', undefined]]);
});

t.test('damaged spans are marked before their Disable is written', async (t) => {
  const damagedSpans = [{ firstIndex: 0, count: 1 }];
  const calls = await listWriterCalls({ name: 'Disable', damagedSpans, damage: 4 }, true);
  t.strictSame(calls, [
    [damagedSpans, 4],
    ['Disable', undefined],
  ]);
});
