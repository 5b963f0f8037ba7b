import t from 'tap';
import { FRAME_END_ERROR, FRAME_START } from '../../../../tree/protocol/frame-flags.ts';
import { Footer, MAX_WORDS, Opcode } from '../../../../tree/protocol/srp.ts';
import { SrpEndpoint } from '../../../../tree/transport/srp/srp-endpoint.ts';
import { createTestBus } from '../test-board.ts';

const HOLE = 0x200;
const HANG = 0x300;
const MEMORY = 0x1000;
const IGNORE_BUS_ERRORS = 0x4000;
const HEADER_WORDS = 5;
const TIMED_OUT = Footer.timeout | Footer.locked;

/** Returns the reply's data words and footer. */
function sendRequest(endpoint, fields = {}) {
  const {
    opcode = 0,
    version = 3,
    control = 1 << 24,
    address = MEMORY,
    high = 0,
    bytes = 4,
    data = [],
    flags,
  } = fields;
  const request = Uint32Array.of(version | (opcode << 8) | control, 1, address, high, bytes - 1, ...data);
  const reply = endpoint.handleRequest(new Uint8Array(request.buffer), flags);
  return reply && [...new Uint32Array(reply.buffer)].slice(HEADER_WORDS);
}

const maxPayload = Array.from({ length: MAX_WORDS }, () => 1);

for (const [name, fields, expected] of [
  ['a null request has no data', { opcode: Opcode.null }, [0]],
  ['a write is echoed', { opcode: Opcode.write, bytes: 8, data: [1, 2] }, [1, 2, 0]],
  ['a write of MAX_WORDS succeeds', { opcode: Opcode.write, bytes: 4096, data: maxPayload }, [...maxPayload, 0]],
  ['a longer frame is dropped', { opcode: Opcode.write, bytes: 4096, data: [...maxPayload, 1] }, undefined],
  [
    'a write size above 4096 is too large',
    { opcode: Opcode.write, bytes: 4097, data: [1] },
    [Footer.tooLarge | Footer.unalignedSize],
  ],
  ['a frame without FRAME_START is dropped', { flags: 0 }, undefined],
  ['a frame with an error flag is dropped', { flags: FRAME_START | FRAME_END_ERROR }, undefined],
  ['another version is rejected', { version: 2 }, [Footer.version]],
  ['a 64-bit address is rejected', { high: 1 }, [Footer.wideAddress]],
  ['an unaligned address is rejected', { address: 2 }, [Footer.unalignedAddress]],
  ['a read with data is a framing error', { data: [1] }, [Footer.framing]],
  ['a write without data is a framing error', { opcode: Opcode.write }, [Footer.framing]],
  [
    'a write with too few words is a framing error',
    { opcode: Opcode.write, bytes: 12, data: [1, 2] },
    [1, Footer.framing],
  ],
  ['a read stops at a bus error', { address: HOLE - 4, bytes: 12 }, [0, Footer.decodeError]],
  ['an ignored read error returns all ones', { address: HOLE, control: IGNORE_BUS_ERRORS }, [0xffff_ffff, 0]],
  [
    'an ignored write error succeeds',
    { opcode: Opcode.write, address: HOLE, control: IGNORE_BUS_ERRORS, data: [1] },
    [1, 0],
  ],
] as const) {
  t.test(name, async (t) => t.strictSame(sendRequest(new SrpEndpoint(createTestBus()), fields), expected));
}

t.test('a posted write is applied without a reply', async (t) => {
  const endpoint = new SrpEndpoint(createTestBus());
  t.equal(sendRequest(endpoint, { opcode: Opcode.postedWrite, data: [7] }), undefined);
  t.strictSame(sendRequest(endpoint), [7, 0]);
});

for (const [control, expected] of [
  [1 << 24, [TIMED_OUT]],
  [0, undefined],
] as const) {
  t.test(
    `with ${control >> 24} timeout ticks, an unresponsive register fails all requests until a reset`,
    async (t) => {
      const endpoint = new SrpEndpoint(createTestBus());
      t.strictSame(sendRequest(endpoint, { address: HANG, control }), expected);
      t.strictSame(sendRequest(endpoint), expected);
      endpoint.reset();
      t.strictSame(sendRequest(endpoint), [0, 0]);
    },
  );
}

t.test('an unexpected error of the bus propagates', async (t) => {
  t.throws(() => sendRequest(new SrpEndpoint({})), TypeError);
});

t.test('a write without data is a framing error, even if another header field is invalid', async (t) => {
  const reply = sendRequest(new SrpEndpoint(createTestBus()), { opcode: Opcode.write, version: 2 });
  t.strictSame(reply, [Footer.framing | Footer.version]);
});
