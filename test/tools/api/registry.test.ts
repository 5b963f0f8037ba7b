import t from 'tap';
import { loadBoard } from '../../../tools/api/boards.ts';
import { open } from '../../../tools/api/open.ts';
import { registry } from '../../../tools/api/registry.ts';
import { UnavailableError } from '../../../tree/base/errors.ts';
import { EmulatedBoard } from '../../../tree/emulation/emulated-board.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { type BoardDefinition, device, uint } from '../../../tree/model/index.ts';
import { DestinationHeldError } from '../../../tree/transport/pcie/destination-held.ts';
import type { LinkOpener } from '../../../tree/transport/link.ts';

const RESET_VALUE = 7;
const RETRY_WINDOW_MS = 60_000;
const blinker: BoardDefinition = {
  type: 'blinker',
  rootName: 'Blinker',
  reach: 'srp',
  map: device('A test board', { Period: uint(0, 'Period', { reset: RESET_VALUE }) }),
};
registry.boards.register('blinker', { load: async () => blinker });

function registerLink(scheme: string, opener: LinkOpener): void {
  registry.links.register(scheme, { usage: `${scheme}:NAME`, load: async () => opener });
}

async function countOpenAttempts(scheme: string, error: UnavailableError): Promise<number> {
  let attemptCount = 0;
  registerLink(scheme, async () => {
    attemptCount++;
    throw error;
  });
  const clock = new VirtualClock('free');
  await using root = await open({ board: 'blinker', link: `${scheme}:`, keepGoing: true, clock });
  await root.tree.clock.sleep(RETRY_WINDOW_MS);
  return attemptCount;
}

await t.test('each board type loads the definition of that type', async (t) => {
  for (const type of registry.boards.listNames()) t.equal((await loadBoard(type, '')).type, type);
});

await t.test('xpm on a udp link resolves to xpm-atca', async (t) => {
  t.equal((await loadBoard('XPM', 'udp://127.0.0.1:1')).type, 'xpm-atca');
});

await t.test('a registered board opens over a registered link scheme', async (t) => {
  registerLink('memory', async () => new EmulatedBoard(blinker, new VirtualClock('free')).createLink());
  await using root = await open({ board: 'blinker', link: 'memory:' });
  t.equal(await root.node('Period').get(), RESET_VALUE);
});

await t.test('errors for unknown names include the registered entries', async (t) => {
  registerLink('listed', () => Promise.reject(new Error('Unused')));
  await t.rejects(loadBoard('blinkr', ''), { message: /Did you mean "blinker"/ });
  await t.rejects(open({ board: 'blinker', link: 'unknown:' }), { message: /udp:\/\/HOST:PORT.*listed:NAME/ });
});

await t.test('keepGoing retries an unavailable link', async (t) => {
  t.ok((await countOpenAttempts('missing', new UnavailableError('Missing'))) > 1);
});

await t.test('keepGoing does not retry a destination that another process holds', async (t) => {
  t.equal(await countOpenAttempts('held', new DestinationHeldError('Held')), 1);
});

await t.test('run control finds the XPM by its definition, whatever its type name', async (t) => {
  registry.boards.register('timing-master', {
    load: async () => ({ ...(await loadBoard('xpm', '')), type: 'timing-master' }),
  });
  const boards = { Master: { board: 'timing-master', link: 'sim:' }, Tdet: { board: 'kcu1500-tdet', link: 'sim:' } };
  await using root = await open({ rig: { boards } });
  await root.node('RunControl.Configure').exec();
  t.equal(await root.node('Master.XPM.XpmApp.Group[0].l0Groups').get(), 1);
});

await t.test('run control rejects a rig with no trigger master', async (t) => {
  await using root = await open({ rig: { boards: { Tdet: { board: 'kcu1500-tdet', link: 'sim:' } } } });
  await t.rejects(root.node('RunControl.Configure').exec(), { message: /Tdet cannot generate its own triggers/ });
});
