import t from 'tap';
import { canCarryFrames, listMonitoredBoards } from '../../../../devices/daq/run-control/monitored-boards.ts';

t.test("a run depends on the card of its receiver's link, and on no other", async (t) => {
  const receiver = { reach: 'srp', url: 'pcie:/dev/datadev_0?lane=2' };
  t.equal(canCarryFrames({ reach: 'card', url: 'pcie:/dev/datadev_0' }, receiver), true);
  t.equal(canCarryFrames({ reach: 'card', url: 'pcie:/dev/datadev_1' }, receiver), false);
  t.equal(canCarryFrames({ reach: 'srp', url: 'pcie:/dev/datadev_0?lane=1' }, receiver), false);
});

t.test('only a readable card that carries frames is monitored, with the XPM and the receivers', async (t) => {
  const createCard = (url, uptime = {}) => ({ reach: 'card', url, uptime });
  const handles = {
    Xpm: createCard('pcie:/dev/a'),
    Card: createCard('pcie:/dev/a'),
    OtherCard: createCard('pcie:/dev/b'),
    UnreadableCard: createCard('pcie:/dev/a', { error: new Error() }),
    NoUptime: { reach: 'card', url: 'pcie:/dev/a' },
    Tdet: createCard('pcie:/dev/a'),
    Encoder: { reach: 'srp', url: 'pcie:/dev/a?lane=1' },
  };
  const root = { node: (path) => handles[path], tree: { read: async (nodes) => nodes } };
  const receivers = ['Tdet', 'Encoder'].map((name) => ({ name, path: name }));
  const boards = await listMonitoredBoards(
    { device: { parent: root }, boardOf: (handle) => handle },
    { boards: Object.keys(handles), xpm: 'Xpm', receivers },
    { receivers: receivers.map((layout) => ({ layout })) },
  );
  t.strictSame(
    boards.map(({ name }) => name),
    ['Xpm', 'Card', 'Tdet', 'Encoder'],
  );
});
