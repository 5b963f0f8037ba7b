// The CSV rows of a .dat file: the encoder's position, and the columns of each source that declares a sample layout.
import { type SampleColumn, checkSampleLayout } from '../../../devices/daq/readout/columns.ts';
import { EventFrame } from '../../../devices/daq/readout/event-frame.ts';
import type { DatSample } from '../../../devices/daq/recorder/dat-writer.ts';
import { Header, SAMPLE_BYTES } from '../../../devices/timing/event-header.ts';
import { InputError } from '../../../tree/base/errors.ts';
import { toDataView } from '../../../tree/protocol/framing.ts';
import { READ_ELEMENT, getElementSize } from '../../../tree/protocol/xtc2/format.ts';
import { formatCsvLine } from '../../../tree/base/csv.ts';

interface Source {
  readonly frame: EventFrame;
  readonly columns: readonly SampleColumn[];
  /** Index of the source's first cell, after the timestamp. */
  readonly firstCell: number;
}

function parseSamples(configuration: string): DatSample[] {
  try {
    const samples: DatSample[] = JSON.parse(/^ {2}Samples: (.*)$/m.exec(configuration)?.[1] ?? '[]');
    samples.forEach(checkSampleLayout);
    return samples;
  } catch (error) {
    throw new InputError(`The key Samples of the file's header is invalid: ${(error as Error).message}`);
  }
}

const formatCell = (view: DataView, start: number, { type, offset, length = 1 }: SampleColumn): string =>
  Array.from({ length }, (_, index) => READ_ELEMENT[type](view, start + offset + index * getElementSize(type))).join(
    ' ',
  );

export class DatCsv {
  private readonly labels = ['position'];
  private readonly sources = new Map<number, Source>();
  /** The source of every channel that has no declared layout. */
  private readonly encoder: Source = {
    frame: new EventFrame(SAMPLE_BYTES),
    columns: [{ type: 'INT32', offset: 0 }],
    firstCell: 0,
  };

  /** `configuration` is the YAML header that the recorder wrote; empty for another program's file. */
  constructor(configuration: string) {
    for (const { source, channel, bytes, columns } of parseSamples(configuration)) {
      const firstCell = this.labels.length;
      this.sources.set(channel, { frame: new EventFrame(bytes), columns: Object.values(columns), firstCell });
      this.labels.push(...Object.keys(columns).map((name) => `${source}.${name}`));
    }
  }

  get header(): string {
    return formatCsvLine(this.labels).slice(0, -1);
  }

  /** Returns the row of an event that has a sample, or undefined for any other frame. */
  formatRow(channel: number, data: Buffer): string | undefined {
    const { frame, columns, firstCell } = this.sources.get(channel) ?? this.encoder;
    const view = toDataView(data);
    if (!frame.locateSubFrames(view, 0, data.length) || !frame.sampleOffset) return undefined;
    const seconds = data.readUInt32LE(frame.headerOffset + Header.seconds);
    const nanoseconds = data.readUInt32LE(frame.headerOffset + Header.nanoseconds);
    const cells = this.labels.map(() => '');
    columns.forEach((column, index) => (cells[firstCell + index] = formatCell(view, frame.sampleOffset, column)));
    return `${seconds},${nanoseconds},${cells.join()}`;
  }
}
