import t from 'tap';
import { Footer, Opcode } from '../../../../tree/protocol/srp.ts';
import { decodeFailure } from '../../../../tree/transport/srp/srp-failure.ts';

const HINTS = { noReply: '', corruptReply: '', firmwareReset: 'FIRMWARE_RESET' };

const createReply = (opcode: number, ...words: number[]) =>
  new Uint8Array(Uint32Array.of(3 | (opcode << 8), 1, 0x10, 0, 11, ...words).buffer);

for (const [name, reply, expectedReason] of [
  ['a timeout', createReply(Opcode.read, Footer.timeout), /FIRMWARE_RESET$/],
  ['DECERR at the first word', createReply(Opcode.read, Footer.decodeError), /no such register \(DECERR\)/],
  ['DECERR at the second word of a read', createReply(Opcode.read, 9, Footer.decodeError), / at 0x00000014 \(DECERR\)/],
  ['SLVERR at the first word of a write', createReply(Opcode.write, 9, Footer.slaveError), /access \(SLVERR\)/],
  [
    'two header errors',
    createReply(Opcode.read, Footer.version | Footer.tooLarge),
    /version of SRP and the size exceeds/,
  ],
  ['a framing error after data', createReply(Opcode.write, 9, Footer.framing), /length does not match/],
] as const) {
  t.test(`${name} is decoded`, async (t) => t.match(decodeFailure(reply, HINTS)?.reason, expectedReason));
}

for (const [name, reply] of [
  ['an unknown bit', createReply(Opcode.read, Footer.version | 0x10_0000)],
  ['a header error after data', createReply(Opcode.read, 9, Footer.version)],
  ['an unaligned length', Uint8Array.of(0, ...createReply(Opcode.read, Footer.timeout))],
] as const) {
  t.test(`a reply with ${name} has no valid footer`, async (t) => t.equal(decodeFailure(reply, HINTS), undefined));
}
