import t from 'tap';
import { timeToBucket } from '../../../devices/blocks/pattern-generator/pattern-generator.model.ts';
import { bucketsToNs } from '../../../devices/timing/buckets.ts';
import { TriggerPath } from '../../../devices/wiring/trigger-path.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';

const BUCKETS_PER_DELIVERY = 896;

function createPath(outletState = {}, idleBuckets = 0) {
  const clock = new VirtualClock('manual');
  const path = new TriggerPath(clock);
  const deliveryTimesNs: number[] = [];
  const source = { runToBucket() {}, getIdleBuckets: () => idleBuckets };
  const outlet = {
    canAcceptBatch: true,
    canDeliver: false,
    ...outletState,
    deliver() {
      deliveryTimesNs.push(clock.nowNs());
      outlet.canDeliver = false;
    },
  };
  path.sources.push(source);
  path.outlets.push(outlet);
  async function collectDeliveries(durationMs = 2) {
    path.synchronize();
    await clock.advance(durationMs);
    return deliveryTimesNs;
  }
  return { clock, path, source, outlet, collectDeliveries };
}

t.test('a waiting reader receives a delivery every 896 buckets', async (t) => {
  t.strictSame(
    await createPath().collectDeliveries(),
    [1, 2].map((index) => bucketsToNs(index * BUCKETS_PER_DELIVERY)),
  );
});

t.test('idle buckets postpone the delivery', async (t) => {
  t.strictSame(await createPath({}, 500).collectDeliveries(), [bucketsToNs(500 + BUCKETS_PER_DELIVERY)]);
});

t.test('nothing is scheduled with no reader, or with idle sources', async (t) => {
  t.strictSame(await createPath({ canAcceptBatch: false }).collectDeliveries(), []);
  t.strictSame(await createPath({}, Infinity).collectDeliveries(), []);
});

t.test('queued frames are delivered immediately', async (t) => {
  t.strictSame(await createPath({ canDeliver: true }, Infinity).collectDeliveries(), [0]);
});

t.test('a register access does not postpone a scheduled delivery', async (t) => {
  const { collectDeliveries } = createPath();
  await collectDeliveries(0.5);
  t.strictSame(await collectDeliveries(0.5), [bucketsToNs(BUCKETS_PER_DELIVERY)]);
});

t.test('a closed path schedules no delivery', async (t) => {
  const { path, collectDeliveries } = createPath();
  path.close();
  t.strictSame(await collectDeliveries(), []);
});

t.test('synchronize advances the sources to the current bucket, and is not reentrant', async (t) => {
  const { path, source } = createPath({ canAcceptBatch: false });
  const buckets: number[] = [];
  source.runToBucket = (bucket) => {
    buckets.push(bucket);
    path.synchronize();
  };
  path.synchronize();
  t.strictSame(buckets, [timeToBucket(0)]);
});
