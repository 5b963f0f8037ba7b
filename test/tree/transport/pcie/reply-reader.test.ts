import t from 'tap';
import { FRAME_START, FRAME_TRANSPORT_ERROR } from '../../../../tree/transport/link.ts';
import { CONTINUES, ReadStruct } from '../../../../tree/transport/pcie/datadev-abi.ts';
import { startReplyReader } from '../../../../tree/transport/pcie/reply-reader.ts';
import { createMockLibc } from './mock-libc.ts';

const FLAGGED = FRAME_START | FRAME_TRANSPORT_ERROR;

/** Emits one POLLIN, at which `read` returns `result` and fills in buffers with `bufferFlags`. */
function readBuffers(bufferFlags: number[], result = bufferFlags.length) {
  const state = { listener: undefined, deliveries: [], failures: [] };
  const read = (_, structs) => {
    bufferFlags.forEach((flags, index) => (structs[index * ReadStruct.words + ReadStruct.flags] = FRAME_START | flags));
    return result;
  };
  const poller = { setListener: (_, listener) => (state.listener = listener) };
  startReplyReader(
    { libc: { ...createMockLibc().libc, read }, geometry: { receiveCount: 8 }, poller },
    {
      deliverBatch: ({ flags, count }) => state.deliveries.push([...flags.subarray(0, count)]),
      reportFailure: (reason) => state.failures.push(reason),
    },
  );
  state.listener();
  return state;
}

t.test('every fragment of a frame that spans buffers is flagged', async (t) => {
  t.strictSame(readBuffers([0, CONTINUES, 0, 0]).deliveries, [[FRAME_START, FLAGGED, FLAGGED, FRAME_START]]);
});

t.test('an empty read delivers no batch', async (t) => {
  const { deliveries, failures } = readBuffers([]);
  t.strictSame([deliveries, failures], [[], []]);
});

t.test('a failed read stops the reader, and reports the errno', async (t) => {
  const { listener, failures } = readBuffers([], -1);
  t.equal(listener, undefined);
  t.match(failures.join(), /failed to deliver a reply \(EPERM\)/);
});
