import { formatHexWord } from '../../tree/base/text.ts';
import { type BitField, listWordRuns } from '../../tree/model/codec.ts';
import { formatAllowedValues } from '../../tree/model/coerce.ts';
import type { Node } from '../../tree/model/index.ts';
import { formatBitRange, formatKind, listFieldTraits } from '../../tree/model/summary.ts';
import { isWritable } from '../../tree/model/uses.ts';
import type { ValueType } from '../../tree/model/value.ts';
import { type Line, padToWidth, wrapText } from '../widgets/text.ts';
import { POLL_MS, isPollable } from './live-values.ts';
import type { Session } from './session.ts';

export const DETAIL_LINES = 4;
const MAX_DISPLAYED_WORDS = 4;
/** Maximum length of a packed array whose raw words are read for display. */
const MAX_ARRAY_LENGTH = 256;

/** Removes the words between a field's ranges or elements, which are not read. */
const removeGapWords = ({ info }: Node, words: readonly number[]): number[] =>
  listWordRuns(info as BitField).flatMap(({ index, count }) => words.slice(index, index + count));

/** Displays the selected node's type, address, raw words and description. */
export class DetailPane {
  private readonly session: Session;
  private cachedWords: { node: Node; text: string; requestedMs: number } | undefined;
  private isReading = false;

  constructor(session: Session) {
    this.session = session;
  }

  render(node: Node, width: number): Line[] {
    const { live, display } = this.session;
    const { info } = node;
    const problem = info.unavailable ?? live.getReading(node)?.error?.reason;
    const properties = [
      formatKind(info),
      info.address !== undefined && formatHexWord(info.address),
      info.bit !== undefined && `bits ${formatBitRange(info)}`,
      info.kind === 'field' && info.bit !== undefined && isPollable(node) && `word ${this.formatRawWords(node)}`,
      live.getReading(node) && `read ${live.formatAge(node)}`,
      info.effect,
      ...listFieldTraits(info),
      isWritable(node) && `accepts ${formatAllowedValues(info as ValueType)}`,
    ];
    const [firstLine, secondLine = ''] = wrapText(problem ?? info.description, width);
    const separator = display.theme.ascii ? '-' : '─';
    return [
      [
        [separator.repeat(2), 'dim'],
        [` ${padToWidth(node.path, width - 6, 'path').trimEnd()} `, 'bold'],
        [separator.repeat(width), 'dim'],
      ],
      [[properties.filter(Boolean).join('  '), 'accent']],
      ...[firstLine, secondLine].map((line): Line => [[line, problem ? 'error' : 'plain']]),
    ];
  }

  /** Returns the cached words of `node`, and starts a read if they are missing or expired. */
  private formatRawWords(node: Node): string {
    const cached = this.cachedWords?.node === node ? this.cachedWords : undefined;
    const isCurrent = cached && performance.now() - cached.requestedMs < POLL_MS / 2;
    const canRead = !this.isReading && !this.session.live.isPaused && (node.info.length ?? 1) <= MAX_ARRAY_LENGTH;
    if (!isCurrent && canRead) void this.readWords(node);
    return cached?.text ?? '...';
  }

  private async readWords(node: Node): Promise<void> {
    const requestedMs = performance.now();
    this.isReading = true;
    const text = await node.words().then(
      (words) => removeGapWords(node, words).slice(0, MAX_DISPLAYED_WORDS).map(formatHexWord).join(' '),
      () => 'unreadable',
    );
    const isNewNode = this.cachedWords?.node !== node;
    this.cachedWords = { node, text, requestedMs };
    this.isReading = false;
    if (isNewNode) this.session.requestRedraw();
  }
}
