import { distance } from 'fastest-levenshtein';

/** Formats an address or a word for messages, traces and images, as in `0x0000001c`. */
export function formatHexWord(word: number): string {
  return `0x${word.toString(16).padStart(8, '0')}`;
}

/** Makes text from a file or from firmware safe for one line of a terminal: control characters become `\u001b`. */
export function escapeControlCharacters(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

const MAX_QUOTED_LENGTH = 60;

/** Quotes, escapes and truncates user input for a message. */
export function quoteString(text: string): string {
  return `"${escapeControlCharacters(text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text)}"`;
}

/** Formats `items` as `a, b or c`. */
export function formatList(items: readonly string[], conjunction: 'or' | 'and' = 'or'): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} ${conjunction} ${items.at(-1)}`;
}

const MAX_LISTED_NAMES = 12;

/** A hint for a failed lookup: the closest of `knownNames`, or else a list of them. */
export function suggestName(requestedName: string, knownNames: readonly string[]): string {
  const lowerCase = requestedName.slice(0, MAX_QUOTED_LENGTH).toLowerCase();
  let nearestName: string | undefined;
  let minDistance = Math.max(2, Math.floor(lowerCase.length / 4)) + 1;
  for (const name of knownNames) {
    const editDistance = distance(lowerCase, name.toLowerCase());
    if (editDistance < minDistance && editDistance < name.length) {
      nearestName = name;
      minDistance = editDistance;
    }
  }
  if (nearestName !== undefined) return `Did you mean ${quoteString(nearestName)}?`;
  if (knownNames.length === 0) return 'No names are defined.';
  const overflowNote = knownNames.length > MAX_LISTED_NAMES ? [`${knownNames.length - MAX_LISTED_NAMES} more`] : [];
  return `Choose from ${formatList([...knownNames.slice(0, MAX_LISTED_NAMES).map(escapeControlCharacters), ...overflowNote])}.`;
}

/** Escapes `&`, which xmlbuilder2 and Graphviz leave unescaped in entity-like text, and control characters. */
export const escapeXmlText = (text: string): string => escapeControlCharacters(text).replaceAll('&', '&amp;');
