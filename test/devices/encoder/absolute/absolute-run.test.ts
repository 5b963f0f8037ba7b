import t from 'tap';
import { AbsoluteEncoderRun } from '../../../../devices/encoder/absolute/absolute-run.ts';
import { parseRate } from '../../../../devices/timing/rates.ts';
import { PACKET } from './test-packet.ts';

const CARRIER_SOURCE = 0;

function createRun(detectors) {
  const receiver = { latest: undefined };
  const groups = ['10kHz', '100Hz'].map((name, group) => ({ group, rate: parseRate(name, 'slowest-first') }));
  const context = { plan: { groups, receivers: [{ group: 0 }] }, carrierSource: CARRIER_SOURCE, detectors };
  return { run: new AbsoluteEncoderRun({ receiver, group: 1 }, context), receiver };
}

t.test("the stream has the rate of the PLC's group", async (t) => {
  t.hasStrict(createRun([{}]).run.stream.options, { rate: { name: '100Hz' }, receiverGroup: 0 });
});

t.test('a run without a quadrature encoder has no comparison', async (t) => {
  t.equal(createRun([{}, {}]).run.comparison, undefined);
});

t.test("the comparison has the quadrature encoder's scale, and the scale of the latest packet", async (t) => {
  const { run, receiver } = createRun([{}, { microradiansPerCount: -0.25 }]);
  t.strictSame(run.comparison.sources, [CARRIER_SOURCE, 1]);
  t.strictSame(run.comparison.getScales().map(String), ['NaN', '-0.25']);
  receiver.latest = PACKET;
  t.strictSame(run.comparison.getScales(), [0.5, -0.25]);
});

t.test("a cross-check receives only its own detector's events", async (t) => {
  const PENDING_DAMAGE = { marks: [] };
  const calls = [];
  const crossCheck = {
    addEvents: ({ source }) => calls.push(`check ${source}`),
    getPendingDamage: () => PENDING_DAMAGE,
  };
  const { run } = createRun([{}, { crossCheck }]);
  const next = { events: ({ source }) => calls.push(`forward ${source}`) };
  const batches = [{ source: 0 }, { source: 1 }];
  for (const batch of batches) run.createCrossChecker(batch.source, next).events(batch);
  t.strictSame(calls, ['forward 0', 'check 1', 'forward 1']);
  t.strictSame(
    batches.map(({ pendingDamage }) => pendingDamage),
    [undefined, PENDING_DAMAGE],
  );
});
