import { InputError } from '../../base/errors.ts';
import { formatList, quoteString } from '../../base/text.ts';
import { type LinkUrl, parseIntegerOption } from '../link-url.ts';

export const UART_OPTIONS = ['baud', 'parity', 'stopBits', 'finish'];
const DEFAULT_BAUD = 115_200;

/** The parity modes, indexed by their codes in USB bridge control requests. */
export const PARITIES = ['none', 'odd', 'even'] as const;

/** The firmware's generics BAUD_RATE_G, PARITY_G and STOP_BITS_G, and permission to execute a partial command. */
export interface UartSettings {
  readonly baud: number;
  readonly parity: (typeof PARITIES)[number];
  readonly stopBits: 1 | 2;
  readonly finish: boolean;
}

export function parseUartSettings(url: LinkUrl): UartSettings {
  return {
    baud: parseIntegerOption(url, 'baud', 300, 12_000_000) ?? DEFAULT_BAUD,
    parity: parseChoiceOption(url, 'parity', PARITIES),
    stopBits: (parseIntegerOption(url, 'stopBits', 1, 2) ?? 1) as 1 | 2,
    finish: parseBooleanOption(url, 'finish'),
  };
}

export function parseBooleanOption(url: LinkUrl, key: string): boolean {
  return parseChoiceOption(url, key, ['false', 'true']) === 'true';
}

/** Parses an enumerated link option. The first choice is the default. */
function parseChoiceOption<T extends string>(url: LinkUrl, key: string, choices: readonly T[]): T {
  const text = url.options.get(key) ?? choices[0];
  const choice = choices.find((known) => known === text.toLowerCase());
  if (choice) return choice;
  throw new InputError(`A ${url.scheme} link's ${key} must be ${formatList(choices)}; received ${quoteString(text)}.`);
}
