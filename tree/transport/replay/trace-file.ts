import { createReadStream } from 'node:fs';
import * as errors from '../../base/errors.ts';
import { formatList, escapeControlCharacters, quoteString, suggestName } from '../../base/text.ts';

/** One bus call, as recorded in a trace. */
export interface Operation {
  readonly op: 'read' | 'write' | 'post';
  readonly address: number;
  readonly count: number;
  /** The words read or written. Empty for a failed read. */
  readonly words: readonly number[];
}

export interface Recorded extends Operation {
  readonly line: number;
  readonly isAuxiliary: boolean;
  readonly at: string | undefined;
  readonly failure: errors.ScampError | undefined;
}

const MAX_FILE_BYTES = 256 << 20;
const MAX_LINE_BYTES = 1 << 20;
const OPS = new Map<unknown, Operation['op']>([
  ['read', 'read'],
  ['verify', 'read'],
  ['write', 'write'],
  ['post', 'post'],
]);
/** Annotation lines, which replay ignores. */
const MARKERS: readonly unknown[] = ['sleep', 'step', 'result', 'readAll'];
const FAILURES = new Map<unknown, new (reason: string) => errors.ScampError>(
  Object.entries(errors.ERROR_CLASSES_BY_KIND),
);

const isWord = (text: unknown): text is string => typeof text === 'string' && /^0x[\da-f]{1,8}$/i.test(text);

/** Returns an error message if `entry` is not a valid operation. */
function parseOperation(entry: Record<string, unknown>, line: number): Recorded | string {
  const { addr, data = [], words, error, at } = entry;
  const op = OPS.get(entry.op);
  if (!op) return `"op" must be ${formatList([...OPS.keys(), ...MARKERS] as string[])}`;
  if (!isWord(addr)) return '"addr" must be a word such as "0x0000001c"';
  if (!Array.isArray(data) || !data.every(isWord)) return '"data" must be a list of words such as "0x0000001c"';
  const { kind, reason } = (error ?? {}) as Record<string, unknown>;
  const Failure = FAILURES.get(kind);
  if (error !== undefined && (!Failure || typeof reason !== 'string'))
    return '"error" must have a "kind" and a "reason"';
  const count = data.length || (Failure && op === 'read' ? Number(words) : 0);
  if (!Number.isInteger(count) || count < 1) return 'an operation must have "data", or "words" for a failed read';
  return {
    op,
    address: Number(addr),
    count,
    words: data.map(Number),
    line,
    isAuxiliary: entry.auxiliary === true,
    at: typeof at === 'string' ? at : undefined,
    failure: Failure && new Failure(escapeControlCharacters(reason as string)),
  };
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Streams the file, because a trace can be too large to hold in one string. */
async function forEachLine(file: string, visitLine: (text: string) => void): Promise<void> {
  const input = createReadStream(file, 'utf8');
  let partialLine = '';
  try {
    for await (const chunk of input) {
      const lines = (partialLine + chunk).split('\n');
      partialLine = lines.pop()!;
      if (input.bytesRead > MAX_FILE_BYTES || partialLine.length > MAX_LINE_BYTES) {
        throw new Error(
          `a trace has at most ${MAX_FILE_BYTES >> 20} MiB, in lines of at most ${MAX_LINE_BYTES >> 20} MiB`,
        );
      }
      lines.forEach(visitLine);
    }
    visitLine(partialLine);
  } catch (error) {
    if (error instanceof errors.ScampError) throw error;
    throw new errors.InputError(escapeControlCharacters(`Cannot replay ${file}: ${(error as Error).message}.`));
  }
}

/** Reads the operations of a trace file, or those of one board in a rig's trace. */
export async function readTrace(file: string, board: string | undefined): Promise<Recorded[]> {
  const byBoard = new Map<string, Recorded[]>();
  let line = 0;
  await forEachLine(file, (rawLine) => {
    line++;
    const text = rawLine.trim();
    if (!text) return;
    const entry = parseObject(text);
    if (entry && MARKERS.includes(entry.op)) return;
    const operation = entry ? parseOperation(entry, line) : 'each line must be one JSON object';
    if (typeof operation === 'string')
      throw new errors.InputError(`${escapeControlCharacters(file)}:${line}: In a trace, ${operation}.`);
    const name = typeof entry!.board === 'string' ? entry!.board : '';
    const operations = byBoard.getOrInsert(name, []);
    if (board === undefined || board === name) operations.push(operation);
  });
  const names = [...byBoard.keys()];
  // A board with no operations is absent from the trace, even if its linked devices are in it.
  const isLinkedDevice = (name: string): boolean => name.startsWith(`${board}.`);
  if (board === undefined && names.length > 1) {
    const example = `?board=${names[0]}`;
    throw new errors.InputError(
      escapeControlCharacters(
        `${file} is a trace of ${formatList(names, 'and')}. Choose one, by adding ${example} to the link.`,
      ),
    );
  }
  if (board !== undefined && board !== '' && !byBoard.has(board) && !names.some(isLinkedDevice)) {
    const hint =
      byBoard.has('') && names.length === 1
        ? 'It is a trace of one board: remove the board option.'
        : suggestName(board, names);
    throw new errors.InputError(`${escapeControlCharacters(file)} has no board ${quoteString(board)}. ${hint}`);
  }
  return byBoard.get(board ?? names[0]) ?? [];
}
