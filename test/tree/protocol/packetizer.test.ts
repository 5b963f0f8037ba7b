import { crc32 } from 'node:zlib';
import * as fc from 'fast-check';
import t from 'tap';
import { FRAME_END_ERROR, FRAME_START, FRAME_TRANSPORT_ERROR } from '../../../tree/protocol/frame-flags.ts';
import {
  Depacketizer,
  MAX_FRAME_BYTES,
  Packetizer,
  type PacketizerVersion,
} from '../../../tree/protocol/packetizer.ts';

/** Both versions carry 16 data bytes in a packet of this size. */
const PACKET_BYTES = 32;
const FRAME = Buffer.from(Array.from({ length: 43 }, (_, index) => index));
const COMPLETE = { data: FRAME, dest: 1, flags: FRAME_START };
const TRUNCATED = { data: FRAME.subarray(0, 16), dest: 1, flags: FRAME_START | FRAME_TRANSPORT_ERROR };

const splitFrame = (version: PacketizerVersion, dest = 1, flags = 0) =>
  new Packetizer(version, PACKET_BYTES).split(FRAME, dest, flags);

function reassembleFrames(version: PacketizerVersion, packets: Buffer[]) {
  const frames = [];
  const depacketizer = new Depacketizer(version, (data, dest, flags) => frames.push({ data, dest, flags }));
  for (const packet of packets) depacketizer.receivePacket(packet);
  return frames;
}

for (const version of [1, 2] as const) {
  t.test(`version ${version}: a frame round-trips in packets within the size limit`, async (t) => {
    const property = fc.property(
      fc.uint8Array({ minLength: 1, maxLength: 100, size: 'max' }),
      fc.nat(255),
      (data, dest) => {
        const packets = new Packetizer(version, PACKET_BYTES).split(data, dest, 0x4402);
        t.equal(
          packets.every(({ length }) => length <= PACKET_BYTES),
          true,
        );
        t.strictSame(reassembleFrames(version, packets), [{ data: Buffer.from(data), dest, flags: 0x4402 }]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  t.test(`version ${version}: interleaved destinations are reassembled separately`, async (t) => {
    const otherPackets = splitFrame(version, 2);
    const packets = splitFrame(version).flatMap((packet, index) => [packet, otherPackets[index]]);
    t.strictSame(reassembleFrames(version, packets), [COMPLETE, { ...COMPLETE, dest: 2 }]);
  });

  t.test(`version ${version}: a missing packet truncates the frame and sets the error flag`, async (t) => {
    t.strictSame(reassembleFrames(version, splitFrame(version).toSpliced(1, 1)), [TRUNCATED]);
  });

  t.test(`version ${version}: a frame without its first packet is discarded`, async (t) => {
    t.strictSame(reassembleFrames(version, splitFrame(version).slice(1)), []);
  });

  t.test(`version ${version}: a first packet terminates a partial frame`, async (t) => {
    const packets = splitFrame(version);
    t.strictSame(reassembleFrames(version, [packets[0], ...packets]), [TRUNCATED, COMPLETE]);
  });

  t.test(`version ${version}: a transport error is forwarded as an end-of-frame error`, async (t) => {
    const [frame] = reassembleFrames(version, splitFrame(version, 1, FRAME_TRANSPORT_ERROR));
    t.equal(frame.flags, FRAME_START | FRAME_END_ERROR);
  });

  t.test(`version ${version}: a packet of the other version is rejected`, async (t) => {
    t.equal(new Depacketizer(version, () => {}).receivePacket(splitFrame(version === 1 ? 2 : 1)[0]), false);
  });
}

t.test('version 1: a packet with another frame number truncates the frame', async (t) => {
  const packetizer = new Packetizer(1, PACKET_BYTES);
  const packets = [packetizer.split(FRAME, 1, 0)[0], ...packetizer.split(FRAME, 1, 0).slice(1)];
  t.strictSame(reassembleFrames(1, packets), [TRUNCATED]);
});

t.test('version 2: a CRC error truncates the frame', async (t) => {
  const packets = splitFrame(2);
  packets[1][8] ^= 1;
  t.strictSame(reassembleFrames(2, packets), [TRUNCATED]);
});

t.test('a packet below the minimum size of its version is rejected', async (t) => {
  for (const [version, minBytes] of [
    [1, 10],
    [2, 24],
  ] as const) {
    const [packet] = new Packetizer(version, 64).split(Uint8Array.of(1), 0, 2);
    const depacketizer = new Depacketizer(version, () => {});
    t.equal(packet.length, minBytes);
    t.equal(depacketizer.receivePacket(packet), true);
    t.equal(depacketizer.receivePacket(packet.subarray(0, version === 1 ? -1 : -8)), false);
  }
});

t.test('version 2: an unaligned packet, or a last word of more than 8 bytes, is rejected', async (t) => {
  const [packet] = new Packetizer(2, 64).split(new Uint8Array(8), 0, 2);
  const depacketizer = new Depacketizer(2, () => {});
  t.equal(depacketizer.receivePacket(Uint8Array.of(...packet, 0)), false);
  t.equal(depacketizer.receivePacket(Uint8Array.from(packet).with(-6, 9)), false);
});

t.test('a frame that fills its last packet has no empty packet after it', async (t) => {
  t.strictSame(
    [0, 16, 17].map((bytes) => new Packetizer(1, PACKET_BYTES).split(FRAME.subarray(0, bytes), 1, 0).length),
    [0, 1, 2],
  );
});

t.test('version 2: the CRC is 0 in mode 0, and covers only the data in mode 1', async (t) => {
  const data = FRAME.subarray(0, 8);
  for (const [mode, crc] of [
    [0, 0],
    [1, crc32(data)],
  ]) {
    const [packet] = new Packetizer(2, PACKET_BYTES).split(data, 1, 0);
    packet[0] = (mode << 4) | 2;
    packet.writeUInt32BE(crc, packet.length - 4);
    t.strictSame(reassembleFrames(2, [packet]), [{ ...COMPLETE, data }]);
  }
});

t.test('a frame is truncated at the last packet within MAX_FRAME_BYTES', async (t) => {
  for (const [bytes, flags] of [
    [MAX_FRAME_BYTES, COMPLETE.flags],
    [MAX_FRAME_BYTES + 1, TRUNCATED.flags],
  ]) {
    const frames = reassembleFrames(1, new Packetizer(1, 2 ** 20 + 16).split(new Uint8Array(bytes), 1, 0));
    t.strictSame(
      frames.map((frame) => [frame.data.length, frame.flags]),
      [[MAX_FRAME_BYTES, flags]],
    );
  }
});
