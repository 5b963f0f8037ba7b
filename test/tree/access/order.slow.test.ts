// Operations on one board take effect in the order of the calls, whether or not each is awaited.
import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import t from 'tap';
import { buildTree, mountBoard } from '../../../tree/access/index.ts';
import { wallClock } from '../../../tree/base/clock.ts';
import { RO, derived, device, local, strobe, uint, variable } from '../../../tree/model/index.ts';
import { connect } from '../../../tree/server/rpc/client.ts';
import { joinServers } from '../../../tree/server/joined-tree.ts';
import { serveTree } from '../../../tree/server/rpc/server.ts';
import { createMemoryLink } from '../../support/memory.ts';
import { findFreePort } from '../../support/ports.ts';
import { forAll, createRandomIntegers } from '../../support/seeded.ts';

const CLEAR = 0x40;
const FIFO = 0x50;
const map = device('', {
  Low: uint(0x00, '', { bits: 16 }),
  High: uint(0x00, '', { bit: 16, bits: 16 }),
  Wide: uint(0x10, '', { bit: 28, bits: 16 }),
  Far: uint(0x20, ''),
  Version: uint(0x30, '', RO),
  Clear: strobe(CLEAR, 'Zeroes Far'),
  Fifo: uint(FIFO, 'Counts its reads', { ...RO, effect: 'fifo' }),
  Doubled: derived('', ['Far'], (far: number) => 2 * far, { write: (value) => ({ Far: value / 2 }) }),
  Sum: derived('', ['Low', 'Far', 'Stored'], (low: number, far: number, stored: number) => low + far + stored),
  Stored: local('', 0),
  Copy: variable<number>("Sets Low of board B to this value plus this board's High", {
    type: 'uint',
    get: ({ get }) => get<number>('Low'),
    set: async ({ get, set }, value) => set('../B.Low', value + (await get<number>('High'))),
  }),
});
const identity = { inputs: ['Version'], judge: () => ({ image: '', version: 0, upSeconds: 0, emulated: false }) };

/** Each transaction is delayed by a random number of microtasks, so pending transactions complete in any order. */
function createDelayedLink(random) {
  const link = createMemoryLink({}, { maxWords: 1, depth: 2 });
  const { read, write } = link.bus;
  const delay = async (tickCount) => {
    for (let tick = 0; tick < tickCount; tick++) await Promise.resolve();
  };
  const runDelayed = (transaction) => (random(4) === 0 ? transaction() : delay(random(40)).then(transaction));
  link.bus.read = (address, count) =>
    runDelayed(() => {
      if (address === FIFO) link.words.set(FIFO, (link.words.get(FIFO) ?? 0) + 1);
      return read(address, count);
    });
  link.bus.write = (address, words) => runDelayed(() => (address === CLEAR ? write(0x20, [0]) : write(address, words)));
  return link;
}

async function openRig(seed, scheme = 'custom') {
  const random = createRandomIntegers(seed);
  const definition = { type: 'test', rootName: 'Root', reach: 'card', map, identity } as const;
  const mountNamedBoard = (name) =>
    mountBoard(definition, createDelayedLink(random), wallClock, { url: `${scheme}:${process.pid}${name}` });
  return buildTree('Rig', device('', { A: await mountNamedBoard('A'), B: await mountNamedBoard('B') }), wallClock);
}

/** The result of running the operations one after another. */
class Model {
  values = new Map();

  get(path) {
    const [board, name] = path.split('.');
    const load = (field) => this.values.get(`${board}.${field}`) ?? 0;
    if (name === 'Fifo') this.values.set(path, load(name) + 1);
    if (name === 'Doubled') return 2 * load('Far');
    return name === 'Sum' ? load('Low') + load('Far') + load('Stored') : load(name);
  }

  set(path, value) {
    const [board, name] = path.split('.');
    if (name === 'Doubled') this.values.set(`${board}.Far`, value / 2);
    else if (name === 'Copy') this.values.set('B.Low', value + this.get(`${board}.High`));
    else this.values.set(path, value);
  }
}

const createPaths = (...names) => ['A', 'B'].flatMap((board) => names.map((name) => `${board}.${name}`));
const COMMON = ['Low', 'High', 'Wide', 'Far', 'Doubled', 'Stored'];
const READABLE_PATHS = createPaths(...COMMON, 'Sum', 'Fifo');
const readPath = fc.constantFrom(...READABLE_PATHS);
const assignment = fc.tuple(
  fc.constantFrom(...createPaths(...COMMON, 'Copy')),
  fc.nat(5000).map((half) => 2 * half),
);
const operations = fc.array(
  fc.oneof(
    fc.tuple(fc.constant('set'), assignment),
    fc.tuple(fc.constant('setAll'), fc.array(assignment, { minLength: 1, maxLength: 5 })),
    fc.tuple(fc.constant('exec'), fc.constantFrom('A', 'B')),
    fc.tuple(fc.constant('get'), readPath),
    fc.tuple(fc.constant('readAll'), fc.uniqueArray(readPath, { minLength: 1, maxLength: 6 })),
  ),
  { maxLength: 25, size: 'max' },
);

async function checkOrder(root, calls) {
  const model = new Model();
  const expected = [];
  const results = [...calls, ['readAll', READABLE_PATHS]].map(([kind, argument]) => {
    if (kind === 'get') expected.push(model.get(argument));
    else expected.push(kind === 'readAll' ? argument.map((path) => model.get(path)) : undefined);
    switch (kind) {
      case 'set':
        model.set(argument[0], argument[1]);
        return root.node(argument[0]).set(argument[1]);
      case 'setAll':
        for (const [path, value] of argument) model.set(path, value);
        return root.setAll(argument);
      case 'exec':
        model.set(`${argument}.Far`, 0);
        return root.node(`${argument}.Clear`).exec();
      case 'get':
        return root.node(argument).get();
      default:
        return root.readAll(argument).then((readings) => readings.map(({ value }) => value));
    }
  });
  assert.deepEqual(await Promise.all(results), expected);
}

t.test('calls that are not awaited give the results of sequential calls', (t) =>
  t.resolves(forAll([operations, fc.nat()], async (calls, seed) => checkOrder(await openRig(seed), calls), 300)),
);

t.test('the order holds on boards that other processes can access', (t) =>
  t.resolves(forAll([operations, fc.nat()], async (calls, seed) => checkOrder(await openRig(seed, 'test'), calls), 60)),
);

t.test('the order holds under the root of a rig that names servers', async (t) => {
  const check = async (calls, seed) => checkOrder(await joinServers(await openRig(seed), { boards: {} }, {}), calls);
  await t.resolves(forAll([operations, fc.nat()], check, 40));
});

t.test('the order holds through a server', async (t) => {
  const check = async (calls, seed) => {
    const server = await serveTree(await openRig(seed), { url: `tcp://127.0.0.1:${await findFreePort()}` });
    try {
      await using client = await connect({ url: server.url });
      await checkOrder(client, calls);
    } finally {
      await server.close();
    }
  };
  await t.resolves(forAll([operations, fc.nat()], check, 15));
});

t.test("a getter reads an earlier batch's writes", async (t) => {
  const root = await openRig(1);
  const [, value] = await Promise.all([root.setAll({ 'B.Far': 1, 'A.Low': 7 }), root.node('A.Copy').get()]);
  t.equal(value, 7);
});
