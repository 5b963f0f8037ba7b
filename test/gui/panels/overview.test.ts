import t from 'tap';
import { check, device, local } from '../../../tree/model/index.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';
import { openRoot, startApp } from '../harness.ts';

const createChecked = (stage, result) =>
  device('', { A: local('', 0) }, { stage, health: [check('Check', [], () => result)] });
const startOverview = async (t, nodes, options) => startApp(t, await createSoftwareTree(t, nodes), options);

t.test('the cause is first, followed by the stages, the other problems and the history', async (t) => {
  const { getBody } = await startOverview(t, {
    Fan: createChecked(undefined, { warning: 'Slow' }),
    Link: createChecked('PGP link', 'Down'),
    Daq: createChecked('Run', { history: 'Failed' }),
  });
  t.strictSame(getBody(), [
    'PGP link: Down',
    'at Link',
    '▼ PGP link ERROR Down',
    'Run ok',
    'Other WARNING Slow',
    'Other problems',
    'Fan: Slow',
    'History',
    'Failed',
  ]);
});

for (const stage of ['Boards', 'Other']) {
  t.test(`a cause in ${stage} has no stage prefix`, async (t) => {
    t.equal((await startOverview(t, { Fan: createChecked(stage, 'Stopped') })).getBody()[0], 'Stopped');
  });
}

t.test('Other is omitted while it is ok', async (t) => {
  const { getBody } = await startOverview(t, { Fan: createChecked(), Link: createChecked('DMA') }, { ascii: true });
  t.strictSame(getBody(), ['Nothing is wrong.', 'v DMA ok']);
});

t.test('nothing is displayed as ok while a part has not responded', async (t) => {
  for (const [result, expected] of [
    [undefined, ['Querying Card...', '▼ DMA ...']],
    ['Full', ['DMA: Full', 'at Link', '▼ DMA ERROR Full']],
  ]) {
    const { session, getBody } = await startOverview(t, { Link: createChecked('DMA', result) });
    t.intercept(session.statusWatcher, 'pendingParts', { value: [{ name: 'Card' }] });
    t.strictSame(getBody(), expected);
  }
});

t.test('Enter on a stage selects the device of its problem', async (t) => {
  const { pressKeys, getSelectedLine } = await startOverview(t, {
    Fan: createChecked(),
    Link: createChecked('DMA', 'Full'),
  });
  pressKeys('ENTER');
  t.equal(getSelectedLine(), '▸ Link');
});

for (const [isEnabled, count, summary] of [
  [false, 0, 'Nothing is wrong. No triggers: no run is configured.'],
  [true, 0, 'Nothing is wrong. No triggers: the readout group is disabled.'],
  [true, 50, 'Nothing is wrong.'],
]) {
  t.test(`MasterEnable ${isEnabled} with ${count} triggers per second: ${summary}`, async (t) => {
    const nodes = { MasterEnable: local('', false), TriggerCount: local('', 0, { counter: 'wraps' }) };
    const { session, getBody } = await startOverview(t, { Buffer: device('', nodes, { role: 'trigger-buffer' }) });
    t.strictSame(getBody(), ['Nothing is wrong.', '▼ Trigger buffer UNKNOWN']);
    const { MasterEnable, TriggerCount } = session.root.Buffer;
    session.live.receiveReadings([
      { node: MasterEnable, value: isEnabled, timeMs: 0 },
      { node: TriggerCount, value: 0, timeMs: 0 },
      { node: TriggerCount, value: count, timeMs: 1000 },
    ]);
    t.strictSame(getBody(), [summary, `▼ Trigger buffer UNKNOWN ${count} Hz`]);
  });
}

t.test('a trigger buffer that lacks the usual registers is displayed with no rate', async (t) => {
  const { getBody } = await startOverview(t, {
    Buffer: device('', { XpmPause: local('', false) }, { role: 'trigger-buffer' }),
  });
  t.strictSame(getBody(), ['Nothing is wrong.']);
});

for (const [board, expected] of [
  [undefined, /\|Encoder Position .*\|Card Xilinx\w+ sim:/],
  ['encoder-kcu105', /\|Fmc Position .*\|encoder-kcu105 HighRate\w+ sim:/],
]) {
  t.test(`the values and boards of ${board ?? 'the rig'} are labeled`, async (t) => {
    t.match((await startApp(t, await openRoot(t, { sim: true, board }), { rows: 40 })).getBody().join('|'), expected);
  });
}
