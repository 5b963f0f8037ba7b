import t from 'tap';
import { createConfirmation, createPicker, createPrompt } from '../../../gui/widgets/dialogs.ts';

const CHOICES = ['Dark', 'Slow', 'Fast'];

function runDialog(createDialog, keys, height = 24) {
  const results = [];
  const dialog = createDialog((result) => results.push(result));
  for (const key of keys) dialog.handleKey(key, key.length === 1);
  const spans = dialog.render(40, height);
  return {
    dialog,
    results,
    spans,
    lines: spans.map((line) =>
      line
        .map(([text]) => text)
        .join('')
        .trim(),
    ),
  };
}
const runPrompt = (options, ...keys) => runDialog((onClose) => createPrompt('>', options, onClose), keys);
const runPicker = (keys, height) =>
  runDialog((onClose) => createPicker('Mode', CHOICES, 'Slow', onClose), keys, height);
const runConfirmation = (details, keys, height) =>
  runDialog((onClose) => createConfirmation('Sure?', details, onClose), keys, height);

for (const [title, keys, expected] of [
  ['Enter submits the initial text', ['ENTER'], '12'],
  ['the keypad Enter submits', ['KP_ENTER'], '12'],
  ['typing replaces the initial text', ['3', '4', 'ENTER'], '34'],
  ['an editing key keeps the initial text', ['BACKSPACE', '3', 'ENTER'], '13'],
  ['another key deselects the initial text', ['LEFT', '3', 'ENTER'], '123'],
  ['Ctrl-U clears the text', ['CTRL_U', 'ENTER'], ''],
  ['Tab with no completion keeps the text', ['TAB', 'ENTER'], '12'],
  ['Escape cancels', ['ESCAPE'], undefined],
] as const) {
  t.test(`prompt: ${title}`, async (t) => t.strictSame(runPrompt({ initial: '12' }, ...keys).results, [expected]));
}

t.test('prompt: the initial text is highlighted until the first key', async (t) => {
  t.strictSame(runPrompt({ initial: '12' }).spans[0][1], ['12', 'bar']);
  t.strictSame(runPrompt({ initial: '12' }, 'LEFT').spans[0][1], ['12', 'plain']);
});

t.test('prompt: a validation error keeps it open, and the next key clears the error', async (t) => {
  const validate = () => {
    throw new Error('Invalid');
  };
  const { lines, results } = runPrompt({ validate }, 'ENTER');
  t.strictSame([lines, results], [['Invalid', '>'], []]);
  t.strictSame(runPrompt({ validate }, 'ENTER', 'a').lines, ['>a']);
});

t.test('prompt: onChange is called only when the text changes', async (t) => {
  const texts = [];
  runPrompt({ onChange: (text) => texts.push(text) }, 'a', 'LEFT', 'BACKSPACE');
  t.strictSame(texts, ['a', '']);
});

for (const [completions, expected] of [
  [
    ['A.Lane.', 'A.Last'],
    ['Lane.  Last', '>A.La'],
  ],
  [
    ['save ', 'set '],
    ['save  set', '>s'],
  ],
  [['A.Lane'], ['>A.Lane']],
  [['A'], ['>A']],
]) {
  t.test(`prompt: Tab completes ${completions}`, async (t) =>
    t.strictSame(runPrompt({ complete: () => completions }, 'a', 'TAB').lines, expected),
  );
}

t.test('prompt: only Tab completes', async (t) =>
  t.strictSame(runPrompt({ complete: () => ['ab'] }, 'a', 'LEFT').lines, ['>a']),
);

for (const [keys, expected] of [
  [['ENTER'], 'Slow'],
  [['UP', 'ENTER'], 'Dark'],
  [['UP', 'UP', 'ENTER'], 'Fast'],
  [['DOWN', 'DOWN', 'ENTER'], 'Dark'],
  [['f', 'ENTER'], 'Fast'],
  [['LEFT', 'ENTER'], 'Slow'],
  [['ESCAPE'], undefined],
  [['q'], undefined],
]) {
  t.test(`picker: ${keys} selects ${expected}`, async (t) => t.strictSame(runPicker(keys).results, [expected]));
}

t.test('picker: it marks the selection, and scrolls to it on a short screen', async (t) => {
  t.strictSame(runPicker([]).lines.slice(1), ['Dark', '> Slow', 'Fast']);
  t.strictSame(runPicker(['DOWN'], 8).lines.slice(1), ['Slow', '> Fast']);
});

t.test('picker: a click selects a choice, and ignores the label', async (t) => {
  const { dialog, results } = runPicker(['DOWN'], 8);
  dialog.handleClick(0);
  dialog.handleClick(1);
  t.strictSame(results, ['Slow']);
});

t.test('confirmation: only y and Y confirm', async (t) => {
  t.strictSame(runConfirmation([], ['y', 'Y', 'ENTER', 'DOWN']).results, [true, true, false, false]);
  t.strictSame(runConfirmation(['a'], ['y']).results, [true]);
});

t.test('confirmation: details scroll only if they do not fit', async (t) => {
  const prompt = 'y confirms; any other key cancels';
  t.strictSame(runConfirmation(['a', 'b'], ['DOWN'], 6).lines, ['a', 'b', 'Sure?', prompt]);
  const { lines } = runConfirmation(['a', 'b', 'c'], ['PAGE_DOWN'], 6);
  t.strictSame(lines, ['b', 'c', 'Sure?', `${prompt}  (3 of 3 lines; arrow keys scroll)`]);
});
