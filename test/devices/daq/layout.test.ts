import t from 'tap';
import { createLayout, parseSlowUpdate } from '../../../devices/daq/layout.ts';

const COUNTER = {
  type: 'counter',
  detector: { defaultName: 'counter', standAloneCommand: 'Local', slowValues: ['Count'] },
};
const CARRIER = { type: 'carrier', detector: { defaultName: 'timing', carriesAbsoluteEncoder: true } };
const MASTER = { type: 'master', triggerMaster: { scope: 'rig', load: async () => 'RigMaster' } };
const ABSOLUTE = { defaultName: 'absolute' };

const buildLayout = (definitions, rig = {}, options = {}) => createLayout({ rig, definitions, ...options });
const listDetectorNames = ({ receivers }) => receivers.map(({ id }) => id.detName);

t.test('parseSlowUpdate accepts off, and frequencies up to 1 kHz', async (t) => {
  t.strictSame([' OFF ', '10', '1kHz'].map(parseSlowUpdate), [0, 10, 1000]);
  for (const text of ['1001Hz', 'fast']) t.throws(() => parseSlowUpdate(text), new RegExp(`received "${text}"`));
});

t.test('the transition timeout is from 1 us to 10 min', async (t) => {
  const getTimeoutMs = (transitionTimeout) =>
    buildLayout({ A: COUNTER }, {}, { transitionTimeout }).transitionTimeoutMs;
  t.strictSame(['1us', '10min'].map(getTimeoutMs), [0.001, 600_000]);
  for (const text of ['0.5us', '601s']) t.throws(() => getTimeoutMs(text), /must be from 1us to 10min/);
});

t.test('a simulator has its own default rate and timeout', async (t) => {
  const layouts = [false, true].map((isSimulated) => buildLayout({ A: COUNTER }, {}, { isSimulated }));
  t.strictSame(
    layouts.map(({ groups, transitionTimeoutMs }) => [groups[0].rate, transitionTimeoutMs]),
    [
      ['10Hz', 12_500],
      ['929kHz', 0.5],
    ],
  );
});

t.test("a receiver defaults to the rig's first group", async (t) => {
  t.equal(buildLayout({ A: COUNTER }, { groups: { 3: { rate: '1kHz' } } }).receivers[0].group, 3);
});

t.test('there is no layout without a detector, or for a single board that requires an XPM', async (t) => {
  t.equal(buildLayout({ Xpm: MASTER }), undefined);
  t.equal(buildLayout({ '': CARRIER }), undefined);
  t.equal(buildLayout({ '': COUNTER }).receivers[0].name, 'Detector');
});

t.test('default slow values are prefixed with the path of their board', async (t) => {
  t.strictSame(buildLayout({ B: CARRIER, A: COUNTER }).slowValues, ['A.Count']);
  t.strictSame(buildLayout({ '': COUNTER }).slowValues, ['Count']);
});

t.test('a receiver must have a detector', async (t) => {
  t.throws(() => buildLayout({ Xpm: MASTER }, { receivers: { Xpm: {} } }), /Xpm is a master, which has no detector/);
});

t.test("a repeated default name gets the board's name as a suffix", async (t) => {
  t.strictSame(listDetectorNames(buildLayout({ A: COUNTER, B: COUNTER })), ['counter', 'counter_B']);
});

t.test('only boards of one type, with different segments, may share a name', async (t) => {
  const rig = { receivers: { A: { detector: 'mono' }, B: { detector: 'mono', segment: 1 } } };
  t.strictSame(listDetectorNames(buildLayout({ A: COUNTER, B: COUNTER }, rig)), ['mono', 'mono']);
  t.throws(() => buildLayout({ A: COUNTER, B: CARRIER }, rig), /A and B are both the detector "mono"/);
});

t.test("the absolute encoder's carrier is the named receiver, or else the first that supports it", async (t) => {
  const createWithAbsolute = (absoluteEncoder) =>
    buildLayout({ A: COUNTER, B: CARRIER, C: CARRIER }, { absoluteEncoder }, { absolute: ABSOLUTE });
  t.strictSame(listDetectorNames(createWithAbsolute({})), ['counter', 'absolute', 'timing']);
  t.strictSame(listDetectorNames(createWithAbsolute({ receiver: 'C', detector: 'mono' })), [
    'counter',
    'timing',
    'mono',
  ]);
  t.throws(() => createWithAbsolute({ receiver: 'A' }), /must be a TDet/);
});

t.test('a rig requires a trigger master', async (t) => {
  t.equal(await buildLayout({ A: COUNTER, Xpm: MASTER }).loadTriggerMaster(), 'RigMaster');
  await t.rejects(buildLayout({ A: COUNTER }).loadTriggerMaster(), /A cannot generate its own triggers/);
});
