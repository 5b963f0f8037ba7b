import { type Line, type Span, padToWidth, wrapText } from './text.ts';

/** A modal dialog. It replaces the footer and receives every key until it closes. */
export interface Dialog {
  render(width: number, height: number): Line[];
  handleKey(name: string, isCharacter: boolean): void;
  /** Handles a mouse click. `lineIndex` is relative to the dialog's first line. */
  handleClick?(lineIndex: number): void;
}

export interface PromptOptions {
  readonly initial?: string;
  readonly complete?: (text: string) => string[];
  readonly onChange?: (text: string) => void;
  /** Input validator. If it throws, the prompt stays open and displays the error message. */
  readonly validate?: (text: string) => unknown;
}

const MAX_HINT_LINES = 3;
const MAX_COMPLETIONS = 60;
const SCROLL_STEPS: Partial<Record<string, number>> = { UP: -1, DOWN: 1, PAGE_UP: -10, PAGE_DOWN: 10 };

function getCommonPrefix([first = '', ...others]: readonly string[]): string {
  let prefix = first;
  while (!others.every((text) => text.startsWith(prefix))) prefix = prefix.slice(0, -1);
  return prefix;
}

/** Returns the last path segment or word of `completion`, with its trailing separator. */
const getLastSegment = (completion: string): string => completion.trimEnd().replace(/^.*[ ./=](?=.)/s, '');

export function createPrompt(
  label: string,
  options: PromptOptions,
  onClose: (text: string | undefined) => void,
): Dialog {
  let text = options.initial ?? '';
  /** True while the initial text is selected: a typed character replaces it, and any other key deselects it. */
  let isSelected = true;
  let hint: Span | undefined;
  const submitText = (): void => {
    try {
      options.validate?.(text);
    } catch (error) {
      hint = [(error as Error).message, 'error'];
      return;
    }
    onClose(text);
  };
  const completeText = (): void => {
    const completions = options.complete?.(text) ?? [];
    const prefix = getCommonPrefix(completions);
    if (prefix.length >= text.length) text = prefix;
    if (completions.length > 1) hint = [completions.slice(0, MAX_COMPLETIONS).map(getLastSegment).join('  '), 'dim'];
  };
  return {
    render: (width) => [
      ...(hint ? wrapText(hint[0], width) : []).slice(0, MAX_HINT_LINES).map((line): Line => [[line, hint?.[1]]]),
      [
        [label, 'bold'],
        [text.slice(-Math.max(1, width - label.length - 2)), isSelected ? 'bar' : 'plain'],
        [' ', 'bar'],
      ],
    ],
    handleKey(name, isCharacter) {
      const previousText = text;
      hint = undefined;
      if (name === 'ENTER' || name === 'KP_ENTER') return submitText();
      if (name === 'ESCAPE') return onClose(undefined);
      if (isCharacter) text = (isSelected ? '' : text) + name;
      else if (name === 'BACKSPACE') text = text.slice(0, -1);
      else if (name === 'CTRL_U') text = '';
      else if (name === 'TAB') completeText();
      isSelected = false;
      return text === previousText ? undefined : options.onChange?.(text);
    },
  };
}

export function createPicker(
  label: string,
  choices: readonly string[],
  initialChoice: string | undefined,
  onClose: (choice: string | undefined) => void,
): Dialog {
  const findChoice = (predicate: (choice: string) => boolean): number => Math.max(0, choices.findIndex(predicate));
  let selectedIndex = findChoice((choice) => choice === initialChoice);
  let topIndex = 0;
  return {
    render(width, height) {
      const visibleCount = Math.max(1, height - 6);
      topIndex = Math.max(0, selectedIndex - visibleCount + 1);
      const choiceLines = choices
        .slice(topIndex, topIndex + visibleCount)
        .map((choice, offset): Line =>
          topIndex + offset === selectedIndex
            ? [[padToWidth(` > ${choice}`, width), 'bar']]
            : [[padToWidth(`   ${choice}`, width), 'plain']],
        );
      return [
        [
          [label, 'bold'],
          ['  Enter selects, Esc cancels', 'dim'],
        ],
        ...choiceLines,
      ];
    },
    handleKey(name, isCharacter) {
      if (name === 'ENTER') onClose(choices[selectedIndex]);
      else if (name === 'ESCAPE' || name === 'q') onClose(undefined);
      else if (name === 'UP') selectedIndex = (selectedIndex + choices.length - 1) % choices.length;
      else if (name === 'DOWN') selectedIndex = (selectedIndex + 1) % choices.length;
      else if (isCharacter) selectedIndex = findChoice((choice) => choice.toLowerCase().startsWith(name.toLowerCase()));
    },
    handleClick(lineIndex) {
      if (lineIndex > 0) onClose(choices[topIndex + lineIndex - 1]);
    },
  };
}

/** Creates a confirmation dialog that accepts only `y` or `Y`. The arrow keys scroll `details`. */
export function createConfirmation(
  text: string,
  details: readonly string[],
  onClose: (isConfirmed: boolean) => void,
): Dialog {
  let topIndex = 0;
  return {
    render(width, height) {
      const questionLines = wrapText(text, width).map((line): Line => [[line, 'warning']]);
      const capacity = Math.max(0, height - questionLines.length - 3);
      topIndex = Math.max(0, Math.min(topIndex, details.length - capacity));
      const scrollHint = `  (${topIndex + capacity} of ${details.length} lines; arrow keys scroll)`;
      return [
        ...details.slice(topIndex, topIndex + capacity).map((line): Line => [[line]]),
        ...questionLines,
        [
          ['y confirms; any other key cancels', 'bold'],
          [details.length > capacity ? scrollHint : '', 'dim'],
        ],
      ];
    },
    handleKey(name) {
      const step = SCROLL_STEPS[name];
      if (step && details.length > 0) topIndex += step;
      else onClose(name === 'y' || name === 'Y');
    },
  };
}
