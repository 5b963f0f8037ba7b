import t from 'tap';
import { device, times, uint } from '../../../tree/model/index.ts';
import { requireBoard } from '../../../tree/registry/definitions.ts';

const map = device('', { Lane: times(2, () => device('', { Gain: uint(0, '') })) });
const DEFAULTS = { type: 'file.ts', reach: 'card' };

t.test('a device and a partial definition get the defaults', async (t) => {
  t.strictSame(requireBoard(map, 'Export', DEFAULTS), { ...DEFAULTS, rootName: 'Root', map });
  const board = { type: 'own', rootName: 'Own', reach: 'srp', map, model: { load() {} } };
  t.strictSame(requireBoard(board, 'Export', DEFAULTS), board);
});

for (const [value, message] of [
  [null, /^Export must be the result of device\(\), or a board definition .* received null/],
  [[map], /received an array/],
  [() => map, /received a function/],
  [{ nodes: {} }, /received an object with the keys \{nodes\}/],
  [{ map: 'map.yml' }, /"map" must be the result of device\(\); received "map.yml"/],
  [{ map, reach: 'pcie' }, /"reach" must be "card" or "srp"; received "pcie"/],
  [{ map, rootName: 1 }, /"rootName" must be a string/],
  [{ map, model() {} }, /"model" must be an object with a "load" function/],
  [{ map, suites: { own: {} } }, /"suites.own" must be an object with a "load" function/],
]) {
  t.test(`a definition is rejected with ${message}`, async (t) => {
    t.throws(() => requireBoard(value, 'Export', DEFAULTS), { kind: 'input', message });
  });
}

t.test('a member that is not a definition is rejected by name', async (t) => {
  t.throws(() => device('', { Gain: { offset: 0 } }), { message: /^Gain must be the result of a map builder/ });
  t.throws(() => device('', { Lane: [undefined] }), { message: /^Lane\[0\] must be .* received undefined/ });
});
