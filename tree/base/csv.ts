/** Prefixes a string with `'` if a spreadsheet would evaluate it as a formula, and quotes it if necessary. */
export function formatCsvCell(cell: unknown): string {
  const text = String(cell);
  if (typeof cell !== 'string' && typeof cell !== 'object') return text;
  const escaped = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",\n\r]/.test(escaped) ? `"${escaped.replaceAll('"', '""')}"` : escaped;
}

export const formatCsvLine = (cells: readonly unknown[]): string => `${cells.map(formatCsvCell).join(',')}\n`;
