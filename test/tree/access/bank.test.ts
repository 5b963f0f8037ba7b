import t, { type Test } from 'tap';
import { BusError } from '../../../tree/base/errors.ts';
import { at, device, times } from '../../../tree/model/devices.ts';
import { uint } from '../../../tree/model/fields.ts';
import { injectFailure, openMemoryBoard } from '../../support/memory-board.ts';

const SELECTOR_ADDRESS = 0;
const MEMBER_ADDRESS = 4;
const PROXY_ADDRESS = 0x100;
const NODES = {
  Selector: uint(SELECTOR_ADDRESS, ''),
  Member: times(2, (index) =>
    at(MEMBER_ADDRESS, device('', { Rate: uint(0, '') }), { bank: { selector: 'Selector', index } }),
  ),
  Low: uint(8, '', { bits: 8, access: 'wo', selector: 'Selector' }),
  High: uint(8, '', { bit: 8, bits: 8, access: 'wo', selector: 'Selector' }),
  Bridge: at(
    PROXY_ADDRESS,
    device('', {
      Chip: at(0x10, device('', { Gain: uint(4, '') }), {
        via: (outer, base) => ({
          read: (address, count) => outer.read(base + address, count),
          write: (address, words) => outer.write(base + address, words),
        }),
      }),
    }),
  ),
};
const openBoard = (t: Test, options = {}) => openMemoryBoard(t, NODES, { exclusive: true, ...options });

t.test('the selector is written only if it differs, and is restored', async (t) => {
  const { root, link } = await openBoard(t);
  await root.Member[0].Rate.set(5);
  await root.Member[1].Rate.set(6);
  t.strictSame(link.getWrites(), [
    [MEMBER_ADDRESS, 5],
    [SELECTOR_ADDRESS, 1],
    [MEMBER_ADDRESS, 6],
    [SELECTOR_ADDRESS, 0],
  ]);
});

t.test('the selector is restored after a failed read', async (t) => {
  const { root, link } = await openBoard(t);
  injectFailure(link, new BusError(''), (_, address) => address === MEMBER_ADDRESS);
  await t.rejects(root.Member[1].Rate.get(), { kind: 'bus', path: 'Member[1].Rate' });
  t.strictSame(link.getWrites(), [
    [SELECTOR_ADDRESS, 1],
    [SELECTOR_ADDRESS, 0],
  ]);
});

t.test('the shadow word of a field with a selector is not reused', async (t) => {
  const { root } = await openBoard(t);
  await root.setAll({ Low: 1, High: 2 });
  await t.rejects(root.Low.set(3), { kind: 'refused' });
});

t.test("a proxy receives its parent's address, and offsets on its own bus", async (t) => {
  const { root, link } = await openBoard(t);
  await root.Bridge.Chip.Gain.set(5);
  t.strictSame(link.getWrites(), [[PROXY_ADDRESS + 0x14, 5]]);
  t.hasStrict(root.Bridge.Chip.Gain.info, { address: 0x14, indirect: true, viaProxy: true, config: false });
});

for (const [options, expected] of [
  [{}, []],
  [{ exclusive: false }, ['Member[1].Rate', 'Low']],
  [{ readOnly: true }, ['Member[1].Rate', 'Bridge.Chip.Gain']],
] as const) {
  t.test(`with ${JSON.stringify(options)}, the unavailable nodes are [${expected.join()}]`, async (t) => {
    const { root } = await openBoard(t, options);
    t.strictSame(
      ['Selector', 'Member[1].Rate', 'Low', 'Bridge.Chip.Gain'].filter((path) => root.node(path).info.unavailable),
      expected,
    );
  });
}

t.test('opening reads the identity of a banked board only to decide whether it is exclusive', async (t) => {
  const identity = { inputs: ['Selector'], judge: () => ({ emulated: true, upSeconds: 0 }) };
  const countReads = async (options) => (await openMemoryBoard(t, NODES, { identity, ...options })).link.log.length;
  t.strictSame(await Promise.all([{}, { exclusive: false }, { emulated: true }].map(countReads)), [1, 0, 0]);
});

t.test('a failed read of the selector fails every field of the member', async (t) => {
  const { root, link } = await openBoard(t);
  injectFailure(link, new BusError(''), (_, address) => address === SELECTOR_ADDRESS);
  const [{ error }] = await root.Member[1].readAll();
  t.strictSame([error.kind, error.path, link.getWrites()], ['bus', 'Member[1].Rate', []]);
});
