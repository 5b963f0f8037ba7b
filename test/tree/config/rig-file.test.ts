import { dirname, join } from 'node:path';
import t from 'tap';
import { checkRig, loadRigFile } from '../../../tree/config/rig-file.ts';
import { writeYamlFile } from '../../support/yaml-files.ts';

const boards = { Encoder: { board: 'encoder-kcu105', link: 'sim:' } };

for (const [fault, rig, message] of [
  ['an undeclared group', { boards, receivers: { Encoder: { group: 3 } } }, /"groups" has no group 3/],
  ['an unknown receiver', { boards, receivers: { Encodr: {} } }, /no board "Encodr"/],
  ['a misspelled key', { boards: { A: { ...boards.Encoder, readonly: true } } }, /rig\.boards\.A .*"readonly"/],
  ['a group with no rate', { boards, groups: { 0: {} } }, /rig\.groups\.0 .*rate/],
  ['a server with the name of a board', { boards, servers: { Encoder: { url: 'a:1' } } }, /also the name of a board/],
  ['firmware for an unknown board', { boards, bench: { firmware: { Xpm: 1 } } }, /no board "Xpm"/],
  [
    'an absolute encoder for an unknown board',
    { boards, groups: { 1: { rate: '1Hz' } }, absoluteEncoder: { listen: 'sim:', group: 1, receiver: 'Xpm' } },
    /no board "Xpm"/,
  ],
  [
    'an absolute encoder in an undeclared group',
    { boards, absoluteEncoder: { listen: 'sim:', group: 0 } },
    /no group 0/,
  ],
]) {
  t.test(`a rig object with ${fault} is an input error`, async (t) => {
    t.throws(() => checkRig(rig), { name: 'InputError', message });
  });
}

t.test('a rig object may have no boards', async (t) => {
  t.strictSame(checkRig({ boards: {} }), { boards: {} });
});

t.test('a rig file requires a board or a server', async (t) => {
  t.throws(() => loadRigFile(writeYamlFile(t, 'boards: {}')), /input.yml:1:9: A rig requires "boards" or "servers"/);
});

t.test("file names are resolved against the rig file's directory", async (t) => {
  const path = writeYamlFile(
    t,
    `boards: { A: { board: map.yml, link: 'image:a.json?x=1' }, B: { board: xpm, link: 'sim:' } }
servers: { C: { url: 'a:1', key: me.key, serverKey: host.pub }, D: { url: 'a:2' } }
bench: { stimulus: stage.js }`,
  );
  const resolveName = (name) => join(dirname(path), name);
  t.hasStrict(loadRigFile(path), {
    boards: {
      A: { board: resolveName('map.yml'), link: `image:${resolveName('a.json')}?x=1` },
      B: { board: 'xpm', link: 'sim:' },
    },
    servers: { C: { key: resolveName('me.key'), serverKey: resolveName('host.pub') }, D: { key: undefined } },
    bench: { stimulus: resolveName('stage.js') },
  });
});

t.test('the stimulus sim is not a file name', async (t) => {
  const path = writeYamlFile(t, 'boards: { A: { board: xpm } }\nbench: { stimulus: sim }');
  t.equal(loadRigFile(path).bench.stimulus, 'sim');
});

t.test("a board overrides the rig's exclusive", async (t) => {
  const path = writeYamlFile(t, 'exclusive: true\nboards: { A: { board: xpm }, B: { board: xpm, exclusive: false } }');
  t.hasStrict(loadRigFile(path).boards, { A: { exclusive: true }, B: { exclusive: false } });
});
