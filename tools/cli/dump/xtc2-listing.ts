import { readRecords } from '../../../devices/daq/recorder/record-reader.ts';
import { formatTimestamp } from '../../../devices/daq/recorder/run-order.ts';
import { Xtc2Checker, createChunkDecoder } from '../../../devices/daq/recorder/xtc2-checker.ts';
import { formatHexWord, escapeControlCharacters } from '../../../tree/base/text.ts';
import { type Origin, appendOrigin, getOriginFlags } from '../../../tree/model/boards.ts';
import { type DatagramDecoder, type DecodedBlock, xtc2Framing } from '../../../tree/protocol/xtc2/decode.ts';
import { type Element, type Names, type Value, listDamageNames } from '../../../tree/protocol/xtc2/format.ts';
import type { Listing, ListingOptions } from './listing.ts';
import { type CsvColumns, selectCsvColumns } from './xtc2-csv.ts';

const PREVIEW_ELEMENTS = 4;
const formatHex = (number: number): string => `0x${number.toString(16)}`;
const toJsonElement = (element: Element): number | string =>
  typeof element === 'bigint' || !Number.isFinite(element) ? String(element) : element;

function formatJsonValue(value: Value, all: boolean): string {
  if (typeof value === 'number' && Number.isFinite(value)) return `${value}`;
  if (typeof value !== 'object') return JSON.stringify(String(value));
  const elements = value.elements as Uint8Array;
  const first = Array.from(all ? elements : elements.subarray(0, PREVIEW_ELEMENTS), toJsonElement);
  return JSON.stringify({ shape: value.shape, first });
}

/** Label strings that precede a block's values. They are identical for all events. */
interface Labels {
  readonly prefix: string;
  readonly fields: readonly string[];
}

const memoizeByNames = <T>(compute: (names: Names) => T): ((names: Names) => T) => {
  const cache = new WeakMap<Names, T>();
  return (names) => cache.getOrInsertComputed(names, compute);
};

const getJsonLabels = memoizeByNames(({ namesId, detName, segment, alg, fields }): Labels => ({
  prefix: `${JSON.stringify({ namesId: formatHex(namesId), detName, segment, alg }).slice(0, -1)},"values":{`,
  fields: fields.map(({ name }, index) => `${index > 0 ? ',' : ''}${JSON.stringify(name)}:`),
}));

const getTextLabels = memoizeByNames(({ detName, alg, fields }): Labels => ({
  prefix: `  ${detName}.${alg}:`,
  fields: fields.map(({ name }) => ` ${name}=`),
}));

function formatBlock(decoder: DatagramDecoder, block: DecodedBlock, { prefix, fields }: Labels, all: boolean): string {
  return decoder
    .readValues(block)
    .reduce<string>((text, value, index) => text + fields[index] + formatJsonValue(value, all), prefix);
}

function formatJsonLine(decoder: DatagramDecoder, offset: number, all: boolean): string {
  const { service, seconds, nanoseconds, env, damage, extent, blocks, blockCount } = decoder;
  const names = decoder.names.map((entry) => ({ ...entry, namesId: formatHex(entry.namesId) }));
  const prefix = JSON.stringify({
    offset,
    service,
    seconds,
    nanoseconds,
    env: formatHexWord(env),
    damage,
    extent,
    names,
  });
  const data = blocks
    .slice(0, blockCount)
    .map((block) => `${formatBlock(decoder, block, getJsonLabels(block.names), all)}}}`);
  return `${prefix.slice(0, -1)},"data":[${data.join()}]}`;
}

function formatTextLine(decoder: DatagramDecoder, offset: number, all: boolean): string {
  const { service, seconds, nanoseconds, env, damage, blocks, blockCount } = decoder;
  let line = `${`${offset}`.padStart(10)}  ${service.padEnd(10)}  ${formatTimestamp(seconds, nanoseconds)}  ${formatHexWord(env)}`;
  if (damage) line += `  DAMAGED ${listDamageNames(damage).join('+')}`;
  for (const block of blocks.slice(0, blockCount)) line += formatBlock(decoder, block, getTextLabels(block.names), all);
  return escapeControlCharacters(line);
}

export function createXtc2Listing(file: string, { mode, all, emit }: ListingOptions): Listing {
  const decoder = createChunkDecoder(file);
  const checker = new Xtc2Checker(decoder);
  let origin: Origin = 'hardware';
  const updateOrigin = (): void => {
    for (const { detId } of decoder.names) if (detId === 'emulated' || detId === 'simulated') origin = detId;
  };
  let needsHeader = mode === 'csv';
  // For a later chunk, the decoder already holds the Configure of chunk 0.
  let csv: CsvColumns | undefined = decoder.names.length > 0 ? selectCsvColumns(decoder) : undefined;
  updateOrigin();
  const handleDatagram = (view: DataView, viewOffset: number, offset: number): void => {
    decoder.decode(view, viewOffset);
    const { service } = decoder;
    checker.countDatagram(offset);
    if (decoder.names.length > 0) updateOrigin();
    if (mode === 'check') checker.checkOrder(offset);
    csv ??= selectCsvColumns(decoder);
    if (needsHeader) emit(`${appendOrigin('seconds', origin)},nanoseconds,damage,${csv.header}`);
    needsHeader = false;
    if (mode === 'json') emit(formatJsonLine(decoder, offset, all));
    else if (mode === 'list') emit(formatTextLine(decoder, offset, all));
    else if (mode === 'csv' && service === 'L1Accept')
      emit(`${decoder.seconds},${decoder.nanoseconds},${decoder.damage},${csv.formatCells(decoder)}`);
  };
  return {
    chunks: readRecords(file, xtc2Framing, handleDatagram),
    getResult() {
      const { eventCount, transitionCounts, damagedCount, isRepaired, unverifiedCount } = checker;
      return {
        summary: {
          ...getOriginFlags(origin),
          L1Accept: eventCount,
          ...transitionCounts,
          damaged: damagedCount,
          ...(isRepaired && { repaired: true, unverified: unverifiedCount }),
        },
        faults: mode === 'check' ? checker.listFaults() : [],
      };
    },
  };
}
