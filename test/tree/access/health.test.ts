import t, { type Test } from 'tap';
import { AxiResponse, BusError } from '../../../tree/base/errors.ts';
import { device } from '../../../tree/model/devices.ts';
import { RO, alarm, errorCounter, uint } from '../../../tree/model/fields.ts';
import { check } from '../../../tree/model/software.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';
import { createMemoryLink } from '../../support/memory.ts';

const ALARMS = { Overflow: alarm(0, 'FIFO overflow', { clearedBy: 'Reset' }), Errors: errorCounter(4, 'CRC errors') };
const listResults = async (node) => (await node.health()).map(({ severity, message }) => [severity, message]);

async function evaluateResult(t: Test, result) {
  const { root } = await openMemoryBoard(t, {}, { deviceOptions: { health: [check('Check', [], () => result)] } });
  const [{ path: _path, name: _name, ...finding }] = await root.health();
  return finding;
}

t.test("a check's result determines the severity", async (t) => {
  t.strictSame(await evaluateResult(t, null), { severity: 'ok', message: '' });
  t.strictSame(await evaluateResult(t, 'Down.'), { severity: 'error', message: 'Down.' });
  t.strictSame(await evaluateResult(t, { warning: 'Slow.' }), { severity: 'warning', message: 'Slow.' });
  t.strictSame(await evaluateResult(t, { history: 'Was down.' }), {
    severity: 'ok',
    message: '',
    history: 'Was down.',
  });
});

t.test('an alarm is an error and an error counter is a warning, while nonzero', async (t) => {
  const { root, link } = await openMemoryBoard(t, ALARMS, { link: createMemoryLink({ 0: 1, 4: 3 }) });
  t.strictSame(await listResults(root), [
    ['error', 'FIFO overflow (Overflow is set). Reset clears it.'],
    ['warning', 'CRC errors (Errors is 3).'],
  ]);
  link.words.clear();
  t.strictSame(await listResults(root.Errors), [
    ['ok', ''],
    ['ok', ''],
  ]);
});

for (const [simulated, response, severity] of [
  [true, 'SLVERR', 'warning'],
  [true, 'DECERR', 'error'],
  [false, 'SLVERR', 'error'],
] as const) {
  t.test(`${response} has the severity ${severity} if simulated is ${simulated}`, async (t) => {
    const { root, link } = await openMemoryBoard(t, ALARMS, { simulated });
    injectFailure(link, new BusError('', { axiResponse: AxiResponse[response] }));
    t.hasStrict((await root.health())[0], { severity, unread: true, failure: { path: 'Overflow' } });
  });
}

t.test('a check is skipped if an input is unavailable, proxied or has a read side effect', async (t) => {
  const nodes = {
    Absent: device('', ALARMS, { unavailable: () => 'Not built.' }),
    Proxied: device('', ALARMS, { via: (outer) => outer }),
    Fifo: uint(8, '', { ...RO, effect: 'fifo' }),
  };
  const { root, link } = await openMemoryBoard(t, nodes, {
    deviceOptions: { health: [check('Check', ['Fifo'], String)] },
  });
  t.strictSame([await root.health(), link.log], [[], []]);
});
