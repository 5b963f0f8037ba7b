// Formats a table's batches as CSV. An array column becomes one CSV column for each element.
import { formatCsvCell, formatCsvLine } from '../../../tree/base/csv.ts';
import { toDataView } from '../../../tree/protocol/framing.ts';
import { getElementCount } from '../../../tree/protocol/xtc2/format.ts';
import { writeAscii, writeDuration, writeInt64, writeNumber, writeUint64 } from './decimal.ts';
import { type Column, isConstant } from './table.ts';

const COMMA = 0x2c;
const NEWLINE = 0x0a;
/** Upper bound for a numeric cell with its separator, such as "-0.0000012345678901234567,", plus a word of overrun. */
const MAX_NUMBER_BYTES = 32;
/** Number of cells that are formatted at a time, so that the working set stays in the CPU cache. */
const SLICE_CELLS = 1 << 15;

function listCellNames({ name, shape }: Column): string[] {
  return shape.length === 0
    ? [name]
    : Array.from({ length: getElementCount(shape) }, (_, index) => `${name}[${index}]`);
}

export const formatCsvHeader = (columns: readonly Column[]): string => formatCsvLine(columns.flatMap(listCellNames));

/** One CSV column. All instances have the same fields, so that the row loop is monomorphic. */
class CellFormatter {
  /** Values of the current slice. A wide value, which a double cannot represent, is 0, or NaN if it is missing. */
  private readonly numbers: Float64Array;
  private readonly column: Column;
  private readonly elementIndex: number;
  private readonly elementCount: number;
  /** The 32-bit words of a 64-bit integer column. */
  private readonly words: Int32Array | undefined;
  private readonly isSigned: boolean;
  private readonly isDuration: boolean;
  private readonly texts: string[] | undefined;

  constructor(column: Column, elementIndex: number, sliceRows: number) {
    const { values } = column;
    this.numbers = new Float64Array(sliceRows);
    this.column = column;
    this.elementIndex = elementIndex;
    this.elementCount = getElementCount(column.shape);
    this.isSigned = values instanceof BigInt64Array;
    this.words =
      values instanceof BigInt64Array || values instanceof BigUint64Array ? new Int32Array(values.buffer) : undefined;
    this.isDuration = column.isDuration ?? false;
    this.texts = Array.isArray(values) ? values : undefined;
  }

  /** Loads rows `from` up to `to`, and sets `isChanged` for each row whose text may differ from the previous row's. */
  loadSlice(from: number, to: number, isChanged: Uint8Array, cellIndex: number, cellCount: number): void {
    const { numbers, elementCount, elementIndex } = this;
    const { values, isPresent } = this.column;
    const isWide = this.words !== undefined || this.texts !== undefined;
    const rowCount = to - from;
    isChanged[cellIndex] = 1;
    if (isWide) numbers.fill(0);
    else if (elementCount === 1) numbers.set((values as Float64Array).subarray(from, to));
    else
      for (let row = 0; row < rowCount; row++)
        numbers[row] = values[(from + row) * elementCount + elementIndex] as number;
    if (isPresent?.subarray(from, to).includes(0))
      for (let row = 0; row < rowCount; row++) if (isPresent[from + row] === 0) numbers[row] = NaN;
    if (!isWide && isConstant(numbers, rowCount)) return;
    for (let row = 1; row < rowCount; row++) {
      const value = numbers[row];
      const previous = numbers[row - 1];
      if (isWide || (value !== previous && !(Number.isNaN(value) && Number.isNaN(previous))))
        isChanged[row * cellCount + cellIndex] = 1;
    }
  }

  /** Returns an upper bound for the size of the cells of rows `from` up to `to`. */
  getMaxBytes(from: number, to: number): number {
    const textBytes = this.texts?.slice(from, to).reduce((sum, text) => sum + 2 * Buffer.byteLength(text), 0) ?? 0;
    return textBytes + (to - from) * MAX_NUMBER_BYTES;
  }

  /** Writes row `from + row`, and returns the offset after its text. */
  writeCell(view: DataView, offset: number, from: number, row: number): number {
    const { words, texts } = this;
    const value = this.numbers[row];
    if (this.isDuration) return writeDuration(view, offset, value);
    if (texts) return offset + Buffer.from(view.buffer).write(formatCsvCell(texts[from + row]), offset);
    if (!words) return writeNumber(view, offset, value);
    if (value !== 0) return writeAscii(view, offset, 'nan');
    const index = 2 * ((from + row) * this.elementCount + this.elementIndex);
    if (this.isSigned) return writeInt64(view, offset, words[index + 1], words[index]);
    return writeUint64(view, offset, words[index + 1], words[index]);
  }
}

export class CsvFormatter {
  private readonly cells: readonly CellFormatter[];
  private readonly sliceRows: number;
  /** One flag for each cell of the slice, in row-major order. */
  private readonly isChanged: Uint8Array;
  /** Offset of each cell of the previous row from the start of that row, and then the row's size. */
  private readonly cellOffsets: Int32Array;
  private bytes = new Uint8Array(0);

  constructor(columns: readonly Column[]) {
    const cellCount = columns.reduce((sum, { shape }) => sum + getElementCount(shape), 0);
    this.sliceRows = Math.ceil(SLICE_CELLS / cellCount);
    this.cells = columns.flatMap((column) =>
      Array.from(
        { length: getElementCount(column.shape) },
        (_, index) => new CellFormatter(column, index, this.sliceRows),
      ),
    );
    this.isChanged = new Uint8Array(this.sliceRows * cellCount);
    this.cellOffsets = new Int32Array(cellCount + 1);
  }

  /** Yields the text of the batch's first `rowCount` rows. Each buffer is valid until the next is requested. */
  *formatRows(rowCount: number): Generator<Uint8Array> {
    const { cells, sliceRows, isChanged } = this;
    for (let from = 0; from < rowCount; from += sliceRows) {
      const to = Math.min(rowCount, from + sliceRows);
      const maxBytes = cells.reduce((sum, cell) => sum + cell.getMaxBytes(from, to), 0);
      if (maxBytes > this.bytes.length) this.bytes = new Uint8Array(maxBytes);
      isChanged.fill(0);
      for (const [index, cell] of cells.entries()) cell.loadSlice(from, to, isChanged, index, cells.length);
      yield this.bytes.subarray(0, this.writeSlice(from, to - from));
    }
  }

  /** Formats the changed cells, and copies each range of unchanged cells from the previous row. Returns the size. */
  private writeSlice(from: number, rowCount: number): number {
    const { cells, isChanged, cellOffsets } = this;
    const view = toDataView(this.bytes);
    const cellCount = cells.length;
    let offset = 0;
    for (let row = 0, previousRowStart = 0; row < rowCount; row++) {
      const rowStart = offset;
      const flagStart = row * cellCount;
      for (let index = 0; index < cellCount;) {
        if (isChanged[flagStart + index] === 1) {
          cellOffsets[index] = offset - rowStart;
          offset = cells[index++].writeCell(view, offset, from, row);
          view.setUint8(offset++, COMMA);
          continue;
        }
        const source = previousRowStart + cellOffsets[index];
        const shift = offset - rowStart - cellOffsets[index];
        do cellOffsets[index++] += shift;
        while (index < cellCount && isChanged[flagStart + index] === 0);
        const byteCount = previousRowStart + cellOffsets[index] - source;
        for (let byte = 0; byte < byteCount; byte += 4)
          view.setInt32(offset + byte, view.getInt32(source + byte, true), true);
        offset += byteCount;
      }
      view.setUint8(offset - 1, NEWLINE);
      cellOffsets[cellCount] = offset - rowStart;
      previousRowStart = rowStart;
    }
    return offset;
  }
}
