import t from 'tap';
import { StreamContents } from '../../../../devices/daq/recorder/stream-contents.ts';
import { BLOCK } from './streams.ts';

const MAX_BLOCKS = 252;

const createContents = (options) =>
  new StreamContents({ experiment: 'test', run: 1, stream: 1, origin: 'hardware', events: [BLOCK], ...options });
const createBlocks = (length) => Array.from({ length }, (_, segment) => ({ ...BLOCK, segment }));

t.test('a raw block has the first index, and keeps its position in the event', async (t) => {
  const { events } = createContents({ events: [{ ...BLOCK, alg: 'interpolated' }, BLOCK] });
  t.strictSame(
    events.map(({ alg, namesId }) => [alg, namesId]),
    [
      ['interpolated', 0x101],
      ['raw', 0x100],
    ],
  );
});

t.test('an origin other than hardware replaces the serial number', async (t) => {
  t.strictSame(
    ['hardware', 'emulated'].map((origin) => createContents({ origin }).events[0].detId),
    ['', 'emulated'],
  );
});

t.test('a duplicate block is rejected', async (t) => {
  t.throws(() => createContents({ events: [BLOCK, { ...BLOCK }] }), /declares probe.raw of segment 0 twice/);
});

t.test(`a stream has at most ${MAX_BLOCKS} blocks`, async (t) => {
  t.equal(createContents({ events: createBlocks(MAX_BLOCKS) }).events.length, MAX_BLOCKS);
  t.throws(() => createContents({ events: createBlocks(MAX_BLOCKS + 1) }), /at most 252 blocks/);
});

t.test('without motors or slow variables, BeginStep and SlowUpdate are empty', async (t) => {
  const contents = createContents({});
  t.strictSame([contents.encodeBeginStep(1, undefined), contents.encodeSlowUpdate({})], [[], []]);
  t.throws(() => contents.encodeBeginStep(1, { angle: 1 }), /declares no motors/);
});
