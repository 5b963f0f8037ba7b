import t from 'tap';
import { VirtualClock } from '../../../../../tree/emulation/virtual-clock.ts';
import { RogueConnection } from '../../../../../tree/server/rogue/client/connection.ts';
import { fetchDefinition, fetchRootDefinition } from '../../../../../tree/server/rogue/client/definitions.ts';
import { MockRogue, createCommand, createDevice, createRegister } from './mock-rogue.ts';

async function fetchFromMock(path, tree) {
  const connection = new RogueConnection(new MockRogue(tree).openSockets, new VirtualClock('manual'), 1000);
  await connection.connect();
  return (await fetchDefinition(connection, path))?.definition;
}

t.test('an unknown path has no definition', async (t) => {
  t.equal(await fetchFromMock('Top.Board.Unknown'), undefined);
});

t.test('groups and the description become node metadata', async (t) => {
  const tree = createDevice({ A: createRegister({ groups: ['Hidden', 'NoConfig'], description: ' a\n b\x1b' }) });
  const { hidden, config, description } = (await fetchFromMock('Top.A', tree)).info;
  t.strictSame([hidden, config, description], [true, false, 'a b\\u001b']);
});

t.test('a variable whose properties fail is described from its attributes', async (t) => {
  const tree = createDevice({ A: createRegister({ errors: { properties: 'no value' } }) });
  const { kind, type, bits, access } = (await fetchFromMock('Top.A', tree)).info;
  t.strictSame([kind, type, bits, access], ['field', 'uint', 8, 'rw']);
});

t.test("a LinkVariable inherits its dependencies' bulk flag and devices", async (t) => {
  t.equal((await fetchFromMock('Top.Board.FifoAlias')).info.bulk, false);
  t.strictSame((await fetchFromMock('Top.Board.SpareAlias')).devicePaths, ['Top.Board', 'Top.Spare']);
});

t.test("only the root's Exit requires a confirmation", async (t) => {
  const tree = createDevice({ Exit: createCommand(() => null), A: createDevice({ Exit: createCommand(() => null) }) });
  t.equal((await fetchFromMock('Top.Exit', tree)).info.confirm, 'This ends the Rogue application.');
  t.equal((await fetchFromMock('Top.A.Exit', tree)).info.confirm, undefined);
});

t.test('a reply that is no node record is an error', async (t) => {
  const requester = { sendRequest: async () => false };
  await t.rejects(fetchRootDefinition(requester), /not the root of a Rogue tree/);
  await t.rejects(fetchDefinition(requester, 'Top.A'), /not a node record/);
});
