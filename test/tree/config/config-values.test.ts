import t from 'tap';
import { isInvalidMarker, parseList, parseValue } from '../../../tree/config/config-values.ts';
import { bool, choice, device, float, int, local } from '../../../tree/model/index.ts';
import { openSourceBoard } from '../../support/source-board.ts';

const root = await openSourceBoard(
  t,
  device('Board', {
    Count: int(0, 'Count'),
    Flag: bool(4, 'Flag'),
    Mode: choice(8, 'Mode', { 0: 'Off', 1: 'Enabled', 2: 'A, B', 3: 'On' }, { bits: 2 }),
    Scale: float(0xc, 'Scale'),
    Label: local('Label', ''),
  }),
);
const createPlainItem = (text) => ({ kind: 'text', text, plain: true });
const createQuotedItem = (text) => ({ kind: 'text', text, plain: false });

for (const [path, item, expected] of [
  ['Count', createPlainItem('-12'), -12],
  ['Count', createPlainItem('No'), 0],
  ['Count', createQuotedItem('2.000'), 2],
  ['Flag', createPlainItem('0'), false],
  ['Flag', createPlainItem('off'), false],
  ['Mode', createPlainItem('Off'), 'Off'],
  ['Mode', createPlainItem('yes'), 'Enabled'],
  ['Mode', createQuotedItem('On'), 'On'],
  ['Scale', createQuotedItem('1.5'), 1.5],
  ['Label', createPlainItem('yes'), 'yes'],
  ['Label', createQuotedItem('null'), 'null'],
]) {
  t.test(`${path} parses the ${item.plain ? 'plain' : 'quoted'} scalar ${item.text}`, async (t) => {
    t.equal(parseValue(root.node(path), item), expected);
  });
}

t.test('a null, a list or a map is not a value', async (t) => {
  for (const item of [createPlainItem('~'), { kind: 'list', items: [] }, { kind: 'map', entries: [] }])
    t.throws(() => parseValue(root.node('Label'), item), { kind: 'input' }, item.kind);
});

t.test('an unquoted label that Rogue parses as another code is ambiguous', async (t) => {
  t.throws(() => parseValue(root.node('Mode'), createPlainItem('On')), /\(raw 3\) as written and raw 1 in Rogue/);
});

t.test("only an unquoted integer has Rogue's boolean interpretation", async (t) => {
  const getMessage = (item) => t.throws(() => parseValue(root.node('Flag'), item)).message;
  t.match(getMessage(createPlainItem('2')), /every nonzero integer/);
  t.notMatch(getMessage(createQuotedItem('2')), /every nonzero integer/);
});

t.test('a fraction is ambiguous for an integer only if Rogue truncates it', async (t) => {
  const getMessage = (item) => t.throws(() => parseValue(root.node('Count'), item)).message;
  t.match(getMessage(createQuotedItem('1.5')), /and 1 in Rogue/);
  t.notMatch(getMessage(createPlainItem('1.5')), /and 1 in Rogue/);
});

t.test('each invalid-value marker applies to one type', async (t) => {
  const listMarkedPaths = (text) =>
    ['Count', 'Mode', 'Scale'].filter((path) => isInvalidMarker(root.node(path), createPlainItem(text)));
  t.strictSame(['INVALID: 7', '.NaN', '1'].map(listMarkedPaths), [['Mode'], ['Scale'], []]);
});

t.test('a string is split into a list unless it is an enum label', async (t) => {
  const splitText = (text) => parseList(root.node('Mode'), createQuotedItem(text))?.map((item) => item.text);
  t.strictSame(splitText(`['On', "Off",]`), ['On', 'Off']);
  t.equal(splitText('A, B'), undefined);
  t.equal(splitText('On'), undefined);
});
