// Property tests of each parser against its encoder, and against random bytes.
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { decodeMessage, createId } from '../../../tree/protocol/fcom.ts';
import { Depacketizer, Packetizer } from '../../../tree/protocol/packetizer.ts';
import { Flag, decodeSegment, encodeSegment } from '../../../tree/protocol/rssi.ts';
import { encodeRequest, validateReply, getReplyWords } from '../../../tree/protocol/srp.ts';
import * as bridge from '../../../tree/protocol/tcp-bridge.ts';
import { formatCommand, parseReply, getTag } from '../../../tree/protocol/uart.ts';
import { SrpEndpoint } from '../../../tree/transport/srp/srp-endpoint.ts';
import { UartEndpoint } from '../../../tree/transport/uart/uart-endpoint.ts';
import { encodeMessage } from '../../support/fcom.ts';
import { createMemoryLink } from '../../support/memory.ts';
import { forAll } from '../../support/seeded.ts';

const word = fc.nat(2 ** 32 - 1);
const address = fc.nat(2 ** 20).map((index) => 4 * index);
const randomBytes = fc.uint8Array({ maxLength: 120, size: 'max' }).map((bytes) => Buffer.from(bytes));
const testProperty = (name, arbitraries, property) => t.test(name, (t) => t.resolves(forAll(arbitraries, property)));

testProperty(
  'SRP reads back what it wrote, and rejects a truncated reply',
  [address, fc.uint32Array({ minLength: 1, maxLength: 40 }), word, fc.nat()],
  (wordAddress, words, id, truncation) => {
    const endpoint = new SrpEndpoint(createMemoryLink().bus);
    const common = { id, address: wordAddress, sizeBytes: 4 * words.length, timeoutTicks: 1 };
    endpoint.handleRequest(encodeRequest({ ...common, opcode: 1, words }));
    const request = encodeRequest({ ...common, opcode: 0 });
    const reply = endpoint.handleRequest(request);
    assert.equal(validateReply(request, reply), 'ok');
    assert.deepEqual([...getReplyWords(reply)], [...words]);
    assert.notEqual(validateReply(request, reply.subarray(0, truncation % reply.length)), 'ok');
  },
);

testProperty(
  'a UART reply matches only its own command',
  [address, word, fc.nat(500)],
  (wordAddress, value, sequence) => {
    const endpoint = new UartEndpoint(createMemoryLink().bus);
    endpoint.handleInput(`${formatCommand({ address: wordAddress, word: value, tag: getTag(sequence) })}\n`);
    const [read, next] = [1, 2].map((step) => formatCommand({ address: wordAddress, tag: getTag(sequence + step) }));
    const line = endpoint.handleInput(`${read}\n`).slice(0, -1);
    assert.deepEqual(parseReply(read, line), { code: 0, word: value });
    assert.equal(parseReply(next, line), undefined);
  },
);

testProperty(
  'an RSSI header with any bit flipped is rejected',
  [fc.nat(255), fc.nat(255), randomBytes, fc.nat(63)],
  (sequence, ack, payload, bit) => {
    const bytes = encodeSegment({ flags: Flag.ack, sequence, ack, payload });
    const segment = decodeSegment(bytes);
    assert.deepEqual([segment.sequence, segment.ack, [...(segment.payload ?? [])]], [sequence, ack, [...payload]]);
    bytes[bit >> 3] ^= 1 << (bit & 7);
    assert.equal(decodeSegment(bytes), undefined);
  },
);

testProperty(
  'packets join into the frame that was split',
  [fc.constantFrom(1, 2), fc.uint8Array({ minLength: 1, maxLength: 500, size: 'max' }), fc.nat(255)],
  (version, frame, dest) => {
    const frames = [];
    const depacketizer = new Depacketizer(version, (joinedFrame, frameDest) =>
      frames.push([[...joinedFrame], frameDest]),
    );
    for (const packet of new Packetizer(version, 64).split(frame, dest, 2)) depacketizer.receivePacket(packet);
    assert.deepEqual(frames, [[[...frame], dest]]);
  },
);

testProperty(
  'FCOM decodes what it encoded, and rejects a truncated blob',
  [fc.array(fc.integer(), { maxLength: 30 }), word, fc.nat()],
  (values, tsLo, truncation) => {
    const blob = { version: 0x11, id: createId(8, 8), res3: 0, tsHi: 1, tsLo, status: 0, type: 'int32', values };
    const bytes = encodeMessage([blob]);
    assert.deepEqual(decodeMessage(bytes).blobs, [blob]);
    assert.deepEqual(decodeMessage(bytes.subarray(0, truncation % bytes.length)), { blobs: [], fault: 'size' });
  },
);

testProperty(
  'random bytes are not a valid message of any protocol',
  [randomBytes, fc.array(randomBytes, { maxLength: 7 })],
  (bytes, parts) => {
    assert.notEqual(
      validateReply(encodeRequest({ opcode: 0, id: 77, address: 4, sizeBytes: 4, timeoutTicks: 1 }), bytes),
      'ok',
    );
    assert.equal(parseReply(formatCommand({ address: 4, tag: getTag(1) }), bytes.toString('latin1')), undefined);
    assert.equal(decodeSegment(bytes), undefined);
    assert.deepEqual(decodeMessage(bytes).blobs, []);
    assert.equal(bridge.decodeMemoryReply(parts) ?? bridge.decodeMemoryRequest(parts), undefined);
    new Depacketizer(2, () => assert.fail('a frame')).receivePacket(bytes);
    new Depacketizer(1, () => {}).receivePacket(bytes);
  },
);
