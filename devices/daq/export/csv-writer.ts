// Writes the events and the SlowUpdates as two CSV files, and the attributes as a JSON file.
import { writeFileSync } from 'node:fs';
import { type Origin, formatOrigin } from '../../../tree/model/boards.ts';
import { CsvFormatter, formatCsvHeader } from './csv-formatter.ts';
import type { StagedFile } from './staged-files.ts';
import { type AppendRows, type ExportWriter, type Table, createScalarColumn } from './table.ts';

/** Writes the header. The origin label is a numeric column, since a comment line would need options in numpy and pandas. */
function startCsvFile({ descriptor }: StagedFile, table: Table, origin: Origin): AppendRows {
  const label = formatOrigin(origin);
  const labelColumns = label ? [createScalarColumn(label, new Uint8Array(table.capacity).fill(1))] : [];
  const columns = [...table.columns, ...labelColumns];
  const formatter = new CsvFormatter(columns);
  writeFileSync(descriptor, formatCsvHeader(columns));
  return (rowCount) => {
    for (const bytes of formatter.formatRows(rowCount)) writeFileSync(descriptor, bytes);
  };
}

const listColumnAttributes = ({ columns }: Table): object =>
  Object.fromEntries(columns.map(({ name, attributes }) => [name, attributes]));

/** Returns the paths of the events, the SlowUpdates and the attributes. */
export function listCsvPaths(outputFile: string): string[] {
  const stem = outputFile.slice(0, -'.csv'.length);
  return [outputFile, `${stem}.slow.csv`, `${stem}.attributes.json`];
}

/** `files` are in the order of `listCsvPaths`. */
export function createCsvWriter(
  files: readonly StagedFile[],
  events: Table,
  slow: Table,
  origin: Origin,
): ExportWriter {
  const [eventFile, slowFile, attributeFile] = files;
  return {
    appendEvents: startCsvFile(eventFile, events, origin),
    appendSlowUpdates: startCsvFile(slowFile, slow, origin),
    finish(attributes) {
      const content = { ...attributes, columns: listColumnAttributes(events), slow: listColumnAttributes(slow) };
      writeFileSync(attributeFile.descriptor, `${JSON.stringify(content, undefined, 2)}\n`);
    },
  };
}
