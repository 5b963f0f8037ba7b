// What real Rogue and the real VHDL sent and accepted.
import t from 'tap';
import { AxiResponse, BusError } from '../../tree/base/errors.ts';
import { Depacketizer, Packetizer } from '../../tree/protocol/packetizer.ts';
import { Flag, decodeSegment, encodeSegment } from '../../tree/protocol/rssi.ts';
import * as srp from '../../tree/protocol/srp.ts';
import * as bridge from '../../tree/protocol/tcp-bridge.ts';
import { parseReply } from '../../tree/protocol/uart.ts';
import { handleMemoryRequest } from '../../tree/transport/tcp/tcp-server.ts';
import { UartEndpoint } from '../../tree/transport/uart/uart-endpoint.ts';
import { runScamp } from '../support/cli.ts';
import { createMemoryLink } from '../support/memory.ts';
import { listFilesWithPrefix, needsReference, readJson, getReferencePath } from '../support/paths.ts';

const bytes = (text) => Buffer.from(text, 'hex');
const hex = (view) => Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString('hex');
const vectors = (name) => readJson(getReferencePath(`wire/${name}-vectors.json`));

t.test(
  'SRPv3 requests are those of Rogue, and replies are validated as it validates them',
  needsReference,
  async (t) => {
    const opcodes = { read: 0, verify: 0, write: 1, post: 2 };
    for (const {
      name,
      op,
      address,
      size,
      hardwareTimeout,
      id,
      writeData,
      request,
      reply,
      outcome,
      readData,
    } of vectors('srpv3').cases) {
      if (!request) continue;
      const place = { address: Number(BigInt(address) & 0xffff_ffffn), addressHigh: Number(BigInt(address) >> 32n) };
      const words = writeData ? bridge.toWords(bytes(writeData)) : undefined;
      t.equal(
        hex(
          srp.encodeRequest({
            opcode: opcodes[op],
            id,
            ...place,
            sizeBytes: size,
            timeoutTicks: hardwareTimeout,
            words,
          }),
        ),
        request,
        name,
      );
      if (!reply || outcome === 'timeout') continue;
      t.equal(srp.validateReply(bytes(request), bytes(reply)), outcome, name);
      if (readData && outcome === 'ok') t.equal(hex(srp.getReplyWords(bytes(reply))), readData, name);
    }
  },
);

t.test("the TCP bridges' messages", needsReference, async (t) => {
  const { stream, memoryServer, memoryClient } = vectors('tcp-bridge');
  for (const { name, parts, frames } of stream) {
    const flags = bridge.decodeFrameFlags(parts.map(bytes));
    if (/three parts|wrong flags/.test(name)) t.equal(flags, undefined, name);
    for (const { firstUser, lastUser } of frames) t.equal(flags & 0xffff, firstUser | (lastUser << 8), name);
  }
  t.strictSame(bridge.encodeFrame(new Uint8Array(), 2).map(hex), stream[1].parts);
  const link = createMemoryLink();
  link.before = (_, address) => {
    if (address === 0x1000) throw new BusError('no such register');
  };
  const withoutData = (parts) => (parts.at(-1) === '4f4b' ? parts : parts.with(4, ''));
  for (const { name, request, reply } of memoryServer) {
    const ours = handleMemoryRequest(link.bus, request.map(bytes))?.map(hex);
    t.strictSame(ours && withoutData(ours), reply ? withoutData(reply) : undefined, name);
  }
  for (const { name, request, reply, rogueError } of memoryClient) {
    const asked = bridge.decodeMemoryRequest(request.map(bytes));
    t.strictSame(bridge.encodeMemoryRequest(asked).map(hex), request, name);
    const answer = reply && bridge.decodeMemoryReply(reply.map(bytes));
    if (reply)
      t.equal(
        Boolean(answer && bridge.isReplyTo(answer, asked) && answer.failure === undefined),
        rogueError === null,
        name,
      );
  }
});

t.test(
  'the UART model answers as the VHDL did, and replies are judged as Rogue judges them',
  needsReference,
  async (t) => {
    const { firmware, rogue } = vectors('uart');
    const [words, log] = [new Uint32Array(16), []];
    const reach = (op, address) => {
      log.push([op, address]);
      if (address >>> 28 === 0xe || address >>> 28 === 0xd)
        throw new BusError('refused', {
          axiResponse: address >>> 28 === 0xe ? AxiResponse.SLVERR : AxiResponse.DECERR,
        });
      return (address >> 2) & 15;
    };
    const endpoint = new UartEndpoint({
      read: (address) => Uint32Array.of(words[reach('read', address)]),
      write: (address, [word]) => void (words[reach('write', address)] = word),
    });
    for (const { name, send, receive, bus } of firmware) {
      t.equal(endpoint.handleInput(send), receive, name);
      t.strictSame(
        log.splice(0),
        bus.map(({ op, address }) => [op, Number(address)]),
        name,
      );
    }
    for (const { name, exchanges, rogueError } of rogue) {
      for (const { send, receive } of exchanges)
        t.equal(parseReply(send.trim(), receive.replace(/\r$/, ''))?.code === 0, rogueError === null, name);
    }
  },
);

t.test("RSSI segments and packets of Rogue's connections", needsReference, async (t) => {
  const { connections, packetizer } = vectors('rssi');
  for (const { name, datagrams, delivered, packetizer: version } of connections) {
    for (const [sender, receiver] of [
      ['client', 'server'],
      ['server', 'client'],
    ]) {
      const [frames, payloads] = [[], new Map()];
      for (const { hex: text, flags, seq, ack, lost } of datagrams.filter((each) => each.sender === sender)) {
        const segment = decodeSegment(bytes(text));
        t.match(
          [segment.sequence, segment.ack, (segment.flags & Flag.syn) !== 0, hex(encodeSegment(segment))],
          [seq, ack, flags.includes('SYN'), text],
        );
        if (segment.payload?.length && !lost) payloads.set(seq, segment.payload);
      }
      const joiner = new Depacketizer(version, (frame) => frames.push(hex(frame)));
      for (const seq of [...payloads.keys()].toSorted((a, b) => a - b)) joiner.receivePacket(payloads.get(seq));
      t.strictSame(frames, delivered[receiver], name);
    }
  }
  for (const { version, dest, firstUser, lastUser, data, packets } of packetizer) {
    const flags = firstUser | 2 | (lastUser << 8);
    const joined = (each) => {
      const frames = [];
      const joiner = new Depacketizer(version, (frame, ...rest) => frames.push([hex(frame), ...rest]));
      for (const packet of each) joiner.receivePacket(packet);
      return frames;
    };
    const ours = new Packetizer(version, 1456).split(bytes(data), dest, flags);
    t.strictSame(joined(ours), [[data, dest, flags]]);
    t.equal(ours[0].length, packets[0].length / 2);
    if (!packets[0].startsWith('0202')) t.strictSame(joined(packets.map(bytes)), [[data, dest, flags]]);
  }
});

t.test("dump lists Rogue's .dat files as Rogue does", needsReference, async (t) => {
  for (const listing of listFilesWithPrefix(getReferencePath('wire/samples'), '').filter((file) =>
    file.endsWith('.json'),
  )) {
    const { files, records } = readJson(listing);
    for (const file of files) {
      const { stdout } = await runScamp(['dump', '--json', '--all', getReferencePath(`wire/samples/${file}`)]);
      const facts = ({ offset, size, flags, error, channel }) => ({ offset, size, flags, error, channel });
      const ours = stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const theirs = records.filter((record) => record.file === file);
      t.strictSame(ours.slice(0, theirs.length).map(facts), theirs.map(facts), file);
      t.strictSame(
        theirs.map(({ data }, index) => data && ours[index].data),
        theirs.map(({ data }) => data),
      );
    }
  }
});
