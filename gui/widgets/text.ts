import { escapeControlCharacters } from '../../tree/base/text.ts';

export type Style = 'plain' | 'dim' | 'bold' | 'good' | 'warning' | 'error' | 'changed' | 'accent' | 'bar' | 'alert';
export type Span = readonly [text: string, style?: Style];
export type Line = readonly Span[];

/** Pads or truncates `text` to `width`. A `path` is truncated at its start, and other text at its end. */
export function padToWidth(text: string, width: number, alignment: 'left' | 'right' | 'path' = 'left'): string {
  if (width <= 0) return '';
  const escaped = escapeControlCharacters(text);
  if (escaped.length <= width) return alignment === 'right' ? escaped.padStart(width) : escaped.padEnd(width);
  return alignment === 'path' ? `~${escaped.slice(escaped.length - width + 1)}` : `${escaped.slice(0, width - 1)}~`;
}

/** Splits `text` at whitespace into lines of at most `width` characters. A longer word is split at `width`. */
export function wrapText(text: string, width: number): string[] {
  const tail = `.{0,${Math.max(1, width) - 1}}`;
  const linePattern = new RegExp(`\\S(?:${tail}(?=\\s|$)|${tail})`, 'g');
  return text.split('\n').flatMap((line) => escapeControlCharacters(line).match(linePattern) ?? ['']);
}

const STATE_STYLES = { ok: 'good', warning: 'warning', error: 'error', unknown: 'dim' } as const;

export const getStateStyle = (state: keyof typeof STATE_STYLES): Style => STATE_STYLES[state];
