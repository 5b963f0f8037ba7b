import t from 'tap';
import { timeToBucket } from '../../../../devices/blocks/pattern-generator/pattern-generator.model.ts';
import { decodePacket } from '../../../../devices/encoder/absolute/packet.ts';
import { ABSOLUTE_OFFSET, PlcModel } from '../../../../devices/encoder/absolute/plc.model.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';

/** The partition word of an L1Accept. */
const ACCEPT = 0x8001;
const PLC_GROUP = 1;
/** 910 buckets are 980 us, and the cycle is 1 ms. */
const BUCKETS_PER_980_US = 910;

function createPlc(settings = {}) {
  const clock = new VirtualClock('manual');
  const head = { counts: 0, getCounts: () => head.counts };
  const packets = [];
  const plc = Object.assign(
    new PlcModel(head, clock),
    { send: (datagram) => packets.push(decodePacket(datagram)) },
    settings,
  );
  const sendTrigger = (index, group = PLC_GROUP, info = ACCEPT) =>
    plc.receivePromptWord(group, info, 0, timeToBucket(0) + index * BUCKETS_PER_980_US);
  const listFrameCounts = async () => {
    await clock.advance(20);
    return packets.map((packet) => packet?.frameCount);
  };
  return { plc, clock, head, packets, sendTrigger, listFrameCounts };
}

t.test('the next cycle reads the encoder, and the packet is sent one cycle later', async (t) => {
  const { clock, head, packets, sendTrigger } = createPlc({ error: 3 });
  sendTrigger(1);
  head.counts = 5;
  await clock.advance(1.999);
  head.counts = 6;
  t.strictSame(packets, []);
  await clock.advance(0.001);
  t.hasStrict(packets, [{ frameCount: 1, value: ABSOLUTE_OFFSET + 5, timing: 20_000, error: 3 }]);
});

t.test('a trigger in the same cycle is ignored, and one in the next cycle is counted but not sent', async (t) => {
  const { sendTrigger, listFrameCounts } = createPlc();
  for (const index of [0, 1, 2, 4]) sendTrigger(index);
  t.strictSame(await listFrameCounts(), [1, 3]);
});

t.test('another group, a word that is no accept and a stopped PLC do not count', async (t) => {
  const { plc, sendTrigger } = createPlc();
  sendTrigger(1, 0);
  sendTrigger(4, PLC_GROUP, 0);
  plc.countAccepts(0, 5);
  plc.running = false;
  sendTrigger(7);
  plc.countAccepts(PLC_GROUP, 5);
  t.strictSame([plc.frameCount, plc.getObservedGroups()], [0, 0]);
});

t.test('without a receiver, the frame counter advances and wraps', async (t) => {
  const { plc, sendTrigger } = createPlc({ send: undefined, pendingFaults: ['Drop'] });
  plc.countAccepts(PLC_GROUP, 0xffff);
  sendTrigger(1);
  t.strictSame([plc.frameCount, plc.getObservedGroups(), plc.pendingFaults], [0, 0, ['Drop']]);
  t.strictSame([plc.canAcceptBatch, createPlc().plc.canAcceptBatch], [false, true]);
});

for (const [fault, expected] of Object.entries({
  Drop: [2],
  Duplicate: [1, 1, 2],
  Reorder: [2, 1],
  Shorten: [undefined, 2],
})) {
  t.test(`${fault} applies to one packet`, async (t) => {
    const { sendTrigger, listFrameCounts } = createPlc({ pendingFaults: [fault] });
    for (const index of [1, 4]) sendTrigger(index);
    t.strictSame(await listFrameCounts(), expected);
  });
}
