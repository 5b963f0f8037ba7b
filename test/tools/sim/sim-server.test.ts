import t from 'tap';
import { startSim } from '../../../tools/sim/sim-server.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

process.env.XDG_STATE_HOME = createTemporaryDirectory(t)();

async function startServer(t, options) {
  const server = await startSim(options);
  t.after(() => server.close());
  return server;
}

/** The pseudo-terminal is omitted, since it requires an optional module. */
const listSchemes = ({ links }) =>
  Object.fromEntries(
    Object.entries(links).map(([name, urls]) => [
      name,
      urls.map((url) => url.split(':')[0]).filter((scheme) => scheme !== 'serial'),
    ]),
  );

t.test('the encoder has every transport, and the other boards a memory bridge', async (t) => {
  t.strictSame(listSchemes(await startServer(t)), {
    Encoder: ['tcp', 'tcp+mem', 'udp'],
    Card: ['tcp+mem'],
    Tdet: ['tcp+mem'],
    Xpm: ['tcp+mem'],
    Sim: ['tcp+mem'],
  });
});

t.test('an ATCA XPM is served over UDP, and the PLC sends to a loopback port', async (t) => {
  const { rig } = await startServer(t, { atca: true });
  t.equal(rig.boards.Xpm.board, 'xpm-atca');
  t.match(rig.boards.Xpm.link, /^udp:\/\/127.0.0.1:\d+/);
  t.match(rig.absoluteEncoder.listen, /^127.0.0.1:\d+$/);
});

t.test('a single board has no absolute encoder', async (t) => {
  const { rig } = await startServer(t, { board: 'kcu1500-pgp4' });
  t.strictSame(Object.keys(rig), ['bench', 'boards']);
  t.strictSame(Object.keys(rig.boards), ['Board', 'Sim']);
});
