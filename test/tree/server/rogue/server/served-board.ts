import { command, choice, float, local, uint, variable, RO } from '../../../../../tree/model/index.ts';
import { AccessPolicy } from '../../../../../tree/server/rpc/access-policy.ts';
import { ServedTree } from '../../../../../tree/server/rogue/server/served-node.ts';
import { serveRogue } from '../../../../../tree/server/rogue/server/server.ts';
import { SystemLog, buildStandardNodes } from '../../../../../tree/server/rogue/server/standard-nodes.ts';
import { openMemoryBoard } from '../../../../support/memory-board.ts';
import { createTemporaryDirectory } from '../../../../support/programs.ts';

/** Opens a board with one node of each type. The command `Wait` runs until `Release` is run. */
export function openBoard(t) {
  const released = Promise.withResolvers();
  t.after(() => released.resolve(0));
  return openMemoryBoard(t, {
    Word: uint(0x00, ''),
    Wide: uint(0x10, '', { bits: 96 }),
    Table: uint(0x20, '', { bits: 16, length: 4 }),
    Mode: choice(0x30, '', { 0: 'Off', 5: 'Fast' }, { bits: 4 }),
    Modes: choice(0x50, '', { 0: 'Off', 5: 'Fast' }, { bits: 4, length: 2 }),
    Names: variable('', { type: 'string', length: 2, get: () => ['a', 'b c'] }),
    Gain: float(0x34, ''),
    Status: uint(0x38, '', RO),
    Fifo: uint(0x40, '', { ...RO, effect: 'fifo' }),
    Directory: local('', '', { isFilePath: true }),
    Erase: command('', () => 'erased', { confirm: 'Erases the flash.' }),
    EraseIndirectly: command('', (context) => context.exec('Erase')),
    Double: command('', (_, value) => 2 * value, { argument: { type: 'uint', description: 'A number' } }),
    Wait: command('', () => released.promise),
    Release: command('', () => released.resolve(42)),
  });
}

export async function serveBoard(t, root, options) {
  const entries = [];
  const { authenticate } = await AccessPolicy.create({ readOnly: options.readOnly });
  const server = await serveRogue(root, {
    authenticate,
    log: (entry) => entries.push(entry),
    version: '1',
    stateDirectory: createTemporaryDirectory(t)('state'),
    report: (message) => t.fail(message),
    ...options,
  });
  let closed;
  const close = () => (closed ??= server.close());
  t.after(close);
  return { url: server.url, entries, close };
}

export async function createServedTree(root) {
  const standardNodes = await buildStandardNodes(root, new SystemLog(), '1', async () => {});
  return { tree: new ServedTree(root, standardNodes), standardNodes };
}
