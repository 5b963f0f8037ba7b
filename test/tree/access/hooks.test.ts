import t from 'tap';
import { device } from '../../../tree/model/devices.ts';
import { command } from '../../../tree/model/software.ts';
import { openMemoryBoard } from '../../support/memory-board.ts';

t.test('a hook command runs the available devices in tree order, and joins their confirmations', async (t) => {
  const calls: string[] = [];
  const createDevice = (name: string, options = {}) =>
    device(
      '',
      { Start: command('', () => void calls.push(name), { confirm: `${name} restarts.` }) },
      { hooks: { Initialize: 'Start' }, ...options },
    );
  const { root } = await openMemoryBoard(t, {
    First: createDevice('First'),
    Absent: createDevice('Absent', { unavailable: () => 'Not built.' }),
    Callback: device('', {}, { hooks: { Initialize: (context) => calls.push(context.device.path) } }),
    Last: createDevice('Last'),
  });
  await root.Initialize.exec();
  t.strictSame(calls, ['First', 'Callback', 'Last']);
  t.equal(root.Initialize.info.confirm, 'First restarts. Last restarts.');
  t.equal(root.child('HardReset'), undefined);
});

t.test("a root's command may be named after a hook only if the hook runs nothing else", async (t) => {
  const nodes = { Initialize: command('', () => {}), Other: command('', () => {}) };
  const deviceOptions = { hooks: { Initialize: 'Initialize' } };
  await t.resolves(openMemoryBoard(t, nodes, { deviceOptions }));
  await t.rejects(
    openMemoryBoard(t, nodes, { deviceOptions: { hooks: { Initialize: 'Other' } } }),
    /in Root .* hook of Root\./,
  );
  await t.rejects(
    openMemoryBoard(t, { ...nodes, Child: device('', nodes, deviceOptions) }, { deviceOptions }),
    /hook of Child\./,
  );
});
