import t, { type Test } from 'tap';
import { BusError, NoReplyError } from '../../../tree/base/errors.ts';
import { RO, uint } from '../../../tree/model/fields.ts';
import { local } from '../../../tree/model/software.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';
import { createMemoryLink } from '../../support/memory.ts';

const UPTIME_ADDRESS = 4;
const NODES = { Gain: uint(0, ''), Uptime: uint(UPTIME_ADDRESS, '', RO), Note: local('', 'a') };

async function createFixture(t: Test, identityFields = {}, options = {}) {
  const judge = (upSeconds: number) => ({ image: '', version: 0, emulated: false, upSeconds, ...identityFields });
  const fixture = await openMemoryBoard(t, NODES, {
    identity: { inputs: ['Uptime'], judge, uptime: 'Uptime' },
    ...options,
  });
  const listFaults = async () =>
    (await fixture.board.readReport()).findings
      .filter(({ severity }) => severity !== 'ok')
      .map(({ name, severity }) => `${name} ${severity}`);
  return { ...fixture, listFaults };
}

t.test('the identity is read before the first write, and again only after an outage', async (t) => {
  const { root, link, board } = await createFixture(t);
  const countIdentityReads = () => link.getReads().filter(([address]) => address === UPTIME_ADDRESS).length;
  await root.Gain.set(1);
  await root.Gain.set(2);
  t.equal(countIdentityReads(), 1);
  board.port.wasUnreachable = true;
  await root.Gain.set(3);
  t.equal(countIdentityReads(), 2);
});

t.test('a mismatched image is an error, and prevents writes without force', async (t) => {
  const { root, link, listFaults } = await createFixture(t, { wrongImage: 'Other image.' });
  await t.rejects(root.Gain.set(1), { kind: 'refused', reason: 'Other image. To write anyway, use --force.' });
  t.strictSame([link.getWrites(), await listFaults()], [[], ['Image error']]);
  await t.resolves((await createFixture(t, { wrongImage: 'Other image.' }, { force: true })).root.Gain.set(1));
});

t.test('an unknown version is a warning, and allows writes', async (t) => {
  const { root, listFaults } = await createFixture(t, { doubt: 'Other version.' });
  await root.Gain.set(1);
  t.strictSame(await listFaults(), ['Image warning']);
});

for (const force of [false, true]) {
  t.test(`an unreadable identity ${force ? 'allows writes with' : 'prevents writes without'} force`, async (t) => {
    const { root, link, listFaults } = await createFixture(t, {}, { force });
    injectFailure(link, new BusError(''), (_, address) => address === UPTIME_ADDRESS);
    await Promise.allSettled([root.Gain.set(1)]);
    t.strictSame([link.getWrites().length, await listFaults()], [Number(force), ['Link error']]);
    t.equal((await root.boards())[0].findings[0].failure.address, UPTIME_ADDRESS);
  });
}

t.test('a lower uptime is a restart warning until the next write', async (t) => {
  const { root, link, listFaults } = await createFixture(t, {}, { link: createMemoryLink({ [UPTIME_ADDRESS]: 9 }) });
  t.strictSame([await listFaults(), await listFaults()], [[], []]);
  link.words.set(UPTIME_ADDRESS, 8);
  t.strictSame(await listFaults(), ['Restart warning']);
  await root.Gain.set(1);
  t.strictSame(await listFaults(), []);
});

for (const [upSeconds, wasUnreachable, restartCount] of [
  [96, true, 1],
  [97, true, 0],
  [96, false, 0],
] as const) {
  t.test(
    `an uptime of ${upSeconds} s after 100 s is ${restartCount} restarts if wasUnreachable is ${wasUnreachable}`,
    async (t) => {
      const { link, board, clock } = await createFixture(t);
      await board.readReport();
      await clock.sleep(100_000);
      link.words.set(UPTIME_ADDRESS, upSeconds);
      board.port.wasUnreachable = wasUnreachable;
      await board.readReport();
      t.equal(board.restartCount, restartCount);
    },
  );
}

t.test('a link loss marks the cached register values as stale, and is reported without a read', async (t) => {
  const { root, link, listFaults } = await createFixture(t);
  await root.readAll(['Gain', 'Note']);
  link.status.lose('Unplugged.');
  t.strictSame(
    root.children.map(({ last }) => last.error?.kind),
    ['link-lost', undefined, undefined],
  );
  t.strictSame([await listFaults(), link.log.length], [['Link error'], 1]);
});

t.test('an emulated or simulated board is exclusive by default', async (t) => {
  const isExclusive = async (identityFields, options) =>
    (await (await createFixture(t, identityFields, options)).board.readReport()).exclusive;
  t.equal(await isExclusive({}, {}), false);
  t.equal(await isExclusive({ emulated: true }, {}), true);
  t.equal(await isExclusive({}, { emulated: true }), true);
  t.equal(await isExclusive({}, { simulated: true }), true);
  t.equal(await isExclusive({}, { emulated: true, exclusive: false }), false);
});

t.test('a snapshot link is read-only', async (t) => {
  const { root } = await openMemoryBoard(t, NODES, { link: Object.assign(createMemoryLink(), { readOnly: true }) });
  await t.rejects(root.Gain.set(1), { kind: 'refused', message: /snapshot/ });
  t.equal((await root.boards())[0].readOnly, true);
});

t.test('the handle exposes the uptime node and the streams of the link', async (t) => {
  const bare = await openMemoryBoard(t, NODES);
  t.strictSame([bare.board.uptime, bare.board.hasStreams], [undefined, false]);
  await t.rejects(bare.board.openStream(1), { kind: 'unavailable' });
  const { board } = await createFixture(
    t,
    {},
    { link: Object.assign(createMemoryLink(), { openStream: (channel) => channel }) },
  );
  t.strictSame([board.uptime.path, board.hasStreams, await board.openStream(1)], ['Uptime', true, 1]);
});

t.test('fit receives undefined for an unreadable word, and supplies the map', async (t) => {
  const link = createMemoryLink({ 0: 7 });
  injectFailure(link, new NoReplyError(''), (_, address) => address === 4);
  const fit = async (peek) => ({
    kind: 'device',
    offset: 0,
    nodes: {},
    description: `${await peek(0)} ${await peek(4)}`,
  });
  t.equal((await openMemoryBoard(t, {}, { link, fit })).root.info.description, '7 undefined');
});
