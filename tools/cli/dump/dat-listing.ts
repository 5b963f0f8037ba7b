import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { DAT_CONFIG_CHANNEL, DAT_REPAIR_FRAME } from '../../../devices/daq/recorder/dat-writer.ts';
import { readRecords } from '../../../devices/daq/recorder/record-reader.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import { type Origin, appendOrigin, getOriginFlags } from '../../../tree/model/boards.ts';
import { datFraming, decodeDatRecord } from '../../../tree/protocol/rogue-dat.ts';
import { DatCsv } from './dat-csv.ts';
import { FrameChecker } from './frame-checker.ts';
import type { Listing, ListingOptions } from './listing.ts';

const PREVIEW_BYTES = 32;
/** Matches the YAML header that the recorder writes at the start of a file. */
const RECORDING_HEADER = /^scamp:\n(?: .*\n)*? {2}Run: /;

/** Lists the parts of a split file. As in Rogue, a name that ends in .1 also selects .2, .3 and so on. */
function listFileParts(file: string): string[] {
  const parts = [file];
  while (file.endsWith('.1') && existsSync(`${file.slice(0, -1)}${parts.length + 1}`))
    parts.push(`${file.slice(0, -1)}${parts.length + 1}`);
  return parts;
}

function parseOrigin(configuration: Buffer): Origin {
  if (configuration.includes('\n  Simulated: True\n')) return 'simulated';
  return configuration.includes('\n  Emulated: True\n') ? 'emulated' : 'hardware';
}

export function createDatListing(firstFile: string, { mode, all, emit }: ListingOptions): Listing {
  let csv: DatCsv | undefined;
  const counts: Record<string, number> = {};
  let errorCount = 0;
  let origin: Origin = 'hardware';
  const faults: string[] = [];
  /** Frame checkers by channel. Empty if scamp did not record the file, since its frame format is then unknown. */
  const checkers = new Map<number, FrameChecker>();
  let isRecording = false;
  let isRepaired = false;
  function* readChunks(): Generator<void> {
    for (const file of listFileParts(firstFile)) {
      yield* readRecords(file, datFraming, (view, viewOffset, offset) => {
        const { flags, error, channel, data } = decodeDatRecord(view, viewOffset);
        counts[`channel ${channel}`] = (counts[`channel ${channel}`] ?? 0) + 1;
        if (error) errorCount++;
        if (channel === DAT_CONFIG_CHANNEL && data.equals(DAT_REPAIR_FRAME)) isRepaired = true;
        if (offset === 0 && channel === DAT_CONFIG_CHANNEL) {
          origin = parseOrigin(data);
          isRecording ||= RECORDING_HEADER.test(data.toString());
        }
        if (mode === 'check' && isRecording && !error && channel !== DAT_CONFIG_CHANNEL) {
          const fault = checkers.getOrInsertComputed(channel, () => new FrameChecker()).checkFrame(data);
          if (fault && faults.length === 0) faults.push(`At offset ${offset}, on channel ${channel}, ${fault}.`);
        }
        if (mode === 'csv' && !csv) {
          csv = new DatCsv(isRecording ? data.toString() : '');
          emit(`${appendOrigin('seconds', origin)},nanoseconds,${csv.header}`);
        }
        const size = data.length;
        const line = !error && csv?.formatRow(channel, data);
        if (line) emit(line);
        if (mode === 'json')
          emit(
            JSON.stringify({ file: basename(file), offset, size, flags, error, channel, data: data.toString('hex') }),
          );
        if (mode !== 'list') return;
        const previewBytes = all ? data : data.subarray(0, PREVIEW_BYTES);
        const preview =
          channel === DAT_CONFIG_CHANNEL
            ? escapeControlCharacters(JSON.stringify(previewBytes.toString()))
            : previewBytes.toString('hex');
        emit(
          `${String(offset).padStart(10)}  channel ${channel}  ${size} bytes  flags 0x${flags.toString(16)}${error ? `  ERROR ${error}` : ''}  ${preview}`,
        );
      });
    }
  }
  return {
    chunks: readChunks(),
    getResult() {
      const repeatedTransitions = checkers.values().reduce((sum, checker) => sum + checker.repeatedTransitions, 0);
      return {
        summary: {
          ...getOriginFlags(origin),
          ...counts,
          errors: errorCount,
          ...(isRecording && { repeatedTransitions }),
          ...(isRepaired && { repaired: true }),
        },
        faults,
      };
    },
  };
}
