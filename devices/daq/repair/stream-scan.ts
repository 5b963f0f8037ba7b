// Reads the chunks of one stream, and summarizes their valid datagrams.
import { stat } from 'node:fs/promises';
import { InputError } from '../../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { MalformedDataError } from '../../../tree/protocol/framing.ts';
import { DatagramDecoder, xtc2Framing } from '../../../tree/protocol/xtc2/decode.ts';
import {
  DAMAGE,
  DATAGRAM,
  SERVICES,
  SERVICE_MASK,
  type Names,
  type Service,
  type Stamp,
} from '../../../tree/protocol/xtc2/format.ts';
import { CHUNK_INFO } from '../recorder/blocks.ts';
import { readRecords } from '../recorder/record-reader.ts';
import { MonotonicTimeCheck, findRunOrderFault } from '../recorder/run-order.ts';
import { type Cut, type RecordScan, scanValidRecords } from './file-tail.ts';
import type { RunFile, StreamFiles } from './run-inventory.ts';

/** Number of transitions between checkpoints, from which `readTransitions` resumes. */
const CHECKPOINT_INTERVAL = 256;

export interface Transition extends Stamp {
  readonly service: Service;
}

export interface StreamSummary {
  /** The Names that Configure declares. */
  names: readonly Names[];
  eventCount: number;
  unverifiedCount: number;
  transitionCount: number;
  transitionBytes: number;
  stepCount: number;
  lastService: Service | undefined;
  lastTransition: Transition | undefined;
  lastTime: Pick<Stamp, 'seconds' | 'nanoseconds'>;
  /** The Enable that has no Disable. `offset` is that of the next datagram, and `eventCount` counts previous events. */
  openEnable: { readonly stamp: Stamp; readonly offset: number; readonly eventCount: number } | undefined;
  checkpoints: { readonly chunk: number; readonly offset: number }[];
}

export interface StreamScan extends StreamSummary {
  readonly files: StreamFiles;
  /** The chunks that Enables link. Only the last may be missing. */
  readonly chunks: readonly (RunFile & { readonly validBytes: number })[];
  /** Paths of empty chunks that no Enable links. */
  readonly orphanPaths: readonly string[];
  readonly cut: Cut | undefined;
  /** True if the last datagram is an event that ends in zeros, which a power failure may have put in place of its values. */
  readonly isLastEventSuspect: boolean;
}

const getTransition = ({ service, seconds, nanoseconds, env }: DatagramDecoder): Transition => ({
  service,
  seconds,
  nanoseconds,
  env,
});

class ChunkVisitor {
  readonly summary: StreamSummary;
  linksNextChunk = false;
  private readonly time: MonotonicTimeCheck;
  private readonly decoder: DatagramDecoder;
  private readonly chunk: number;

  constructor(decoder: DatagramDecoder, chunk: number, previous: StreamSummary) {
    this.decoder = decoder;
    this.chunk = chunk;
    this.time = Object.assign(new MonotonicTimeCheck(), previous.lastTime);
    this.summary = { ...previous, lastTime: this.time, checkpoints: [...previous.checkpoints] };
  }

  visitRecord(view: DataView, start: number, offset: number): void {
    const { decoder, summary } = this;
    decoder.decode(view, start);
    const { service } = decoder;
    const isNextEvent = service === 'L1Accept' && summary.lastService === service;
    const fault = this.linksNextChunk
      ? 'a datagram follows the link to the next chunk'
      : ((isNextEvent ? undefined : findRunOrderFault(summary.lastService, service)) ??
        this.time.acceptTimestamp(decoder.seconds, decoder.nanoseconds));
    if (fault) throw new MalformedDataError(start, fault);
    summary.lastService = service;
    if (service !== 'L1Accept') return this.countTransition(offset);
    summary.eventCount++;
    if (decoder.damage & DAMAGE.Unverified) summary.unverifiedCount++;
  }

  private countTransition(offset: number): void {
    const { decoder, summary } = this;
    const { service, blocks, blockCount } = decoder;
    const bytes = DATAGRAM.root + decoder.extent;
    if (summary.transitionCount++ % CHECKPOINT_INTERVAL === 0) summary.checkpoints.push({ chunk: this.chunk, offset });
    summary.transitionBytes += bytes;
    summary.lastTransition = getTransition(decoder);
    if (service === 'Configure') summary.names = decoder.names;
    if (service === 'BeginStep') summary.stepCount++;
    if (service === 'Disable') summary.openEnable = undefined;
    if (service !== 'Enable') return;
    this.linksNextChunk = blocks.slice(0, blockCount).some(({ names }) => names.detName === CHUNK_INFO.detName);
    summary.openEnable = {
      stamp: summary.lastTransition,
      offset: this.linksNextChunk ? 0 : offset + bytes,
      eventCount: summary.eventCount,
    };
  }
}

const createChunkError = ({ path }: RunFile, fault: string): InputError =>
  new InputError(`${escapeControlCharacters(path)} ${fault}.`);

/** Returns the paths of `chunks` that exist. Throws unless each is empty and unfinished. */
async function listOrphanChunks(chunks: readonly RunFile[]): Promise<string[]> {
  const orphans = chunks.filter(({ state }) => state !== 'missing');
  for (const orphan of orphans) {
    if (orphan.state === 'finished' || (await stat(orphan.path)).size > 0)
      throw createChunkError(orphan, 'has data, but the previous chunk is missing or does not link to it');
  }
  return orphans.map(({ path }) => path);
}

/** Cuts a last transition whose values may be zero-filled. If another stream has it, it is added with unknown values. */
async function scanChunk(file: RunFile, createVisitor: () => ChunkVisitor): Promise<RecordScan<ChunkVisitor>> {
  const scan = await scanValidRecords(file, xtc2Framing, createVisitor);
  const { lastService } = scan.visitor.summary;
  if (scan.suspectOffset === undefined || (lastService !== 'BeginStep' && lastService !== 'SlowUpdate')) return scan;
  return scanValidRecords(file, xtc2Framing, createVisitor, scan.suspectOffset);
}

/** Throws an InputError for a fault that an interrupted recording cannot cause, such as a missing finished chunk. */
export async function scanStream(files: StreamFiles): Promise<StreamScan> {
  const decoder = new DatagramDecoder();
  const chunks: StreamScan['chunks'][number][] = [];
  let summary: StreamSummary = {
    names: [],
    eventCount: 0,
    unverifiedCount: 0,
    transitionCount: 0,
    transitionBytes: 0,
    stepCount: 0,
    lastService: undefined,
    lastTransition: undefined,
    lastTime: new MonotonicTimeCheck(),
    openEnable: undefined,
    checkpoints: [],
  };
  for (let chunk = 0; ; chunk++) {
    const file = files.chunks[chunk];
    // The recorder creates a chunk before it finishes the previous chunk, and chunk 0 before the smalldata.
    const isExpected = chunk === 0 ? files.smalldata.state !== 'missing' : chunks[chunk - 1].state === 'finished';
    if (file.state === 'missing' && isExpected) throw createChunkError({ ...file, path: file.finalPath }, 'is missing');
    const createVisitor = (): ChunkVisitor => new ChunkVisitor(decoder, chunk, summary);
    const { visitor, validBytes, cut, suspectOffset } = await scanChunk(file, createVisitor);
    summary = visitor.summary;
    chunks.push({ ...file, validBytes });
    if (visitor.linksNextChunk && cut) throw createChunkError(file, 'has data after its link to the next chunk');
    if (visitor.linksNextChunk) continue;
    if (summary.lastService !== 'EndRun' && (file.state === 'finished' || files.smalldata.state === 'finished'))
      throw createChunkError(file, 'has no EndRun, although it or its smalldata has a finished name');
    const orphanPaths = await listOrphanChunks(files.chunks.slice(chunk + 1));
    const isLastEventSuspect = suspectOffset !== undefined && summary.lastService === 'L1Accept';
    return { ...summary, files, chunks, cut, orphanPaths, isLastEventSuspect };
  }
}

/** Yields the transitions of `scan`, from the zero-based `firstIndex` on. */
export function* readTransitions(scan: StreamScan, firstIndex: number): Generator<Transition> {
  if (firstIndex >= scan.transitionCount) return;
  const checkpoint = scan.checkpoints[Math.floor(firstIndex / CHECKPOINT_INTERVAL)];
  let skippedCount = firstIndex % CHECKPOINT_INTERVAL;
  const transitions: Transition[] = [];
  const visitRecord = (view: DataView, start: number): void => {
    const env = view.getUint32(start + DATAGRAM.env, true);
    const service = SERVICES[(env & SERVICE_MASK) >> 24];
    if (service === 'L1Accept' || skippedCount-- > 0) return;
    const seconds = view.getUint32(start + DATAGRAM.seconds, true);
    transitions.push({ service, seconds, nanoseconds: view.getUint32(start + DATAGRAM.nanoseconds, true), env });
  };
  for (const [index, { path, validBytes }] of scan.chunks.slice(checkpoint.chunk).entries()) {
    const range = { startOffset: index === 0 ? checkpoint.offset : 0, endOffset: validBytes };
    if (validBytes > 0)
      for (const _ of readRecords(path, xtc2Framing, visitRecord, range)) yield* transitions.splice(0);
  }
}
