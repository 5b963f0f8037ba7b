// Runs only the test that each fault targets. hil-faults.slow.test.ts runs the whole regression against each fault.
import t from 'tap';
import { BUILT_IN_RIG } from '../../../devices/rig/built-in-rig.ts';
import { device, uint } from '../../../tree/model/index.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { getNames, runSuites } from '../../support/regression.ts';

const TESTS_BY_FAULT = {
  'neighbour-disturbed': 'Encoder: a write leaves its neighbours undisturbed',
  'strobe-sticks': 'Encoder: strobes read 0',
  'wrong-reset-value': 'Encoder: registers have their reset values',
  'missing-register': 'Encoder: every register answers',
  'pgp-link-flaps': 'Encoder: no PGP link flaps',
  'pgp-cell-errors': 'Card: no PGP cell or frame errors are counted',
  'timing-link-flaps': 'Encoder: the timing link does not flap',
  'timing-crc-errors': 'Tdet: no timing CRC or code errors are counted',
  'wrong-reference-clock': 'Tdet: the reference clock is at the timing frequency',
  'swapped-limits': 'Encoder.App.Fmc: input P is wired to P alone, not swapped',
  'position-reset-dead': 'Encoder.App.Fmc: PositionReset zeroes the count',
  'position-saturates': 'Encoder.App.Fmc: the position wraps at the end of its range',
  'latch-will-not-clear': 'Encoder.App.Fmc: LatchClear clears the P latch',
  'polarity-ignored': 'Encoder.App.Fmc: Polarity inverts every input',
  'missed-triggers': 'Encoder.App.Fmc: no triggers are missed',
  'timestamp-repeats': 'Tdet: timestamps rise with the pulse id, and none repeats',
};

const runOnly = (only, target = { sim: true }, options = {}) => runSuites(target, { only, ...options });

for (const [fault, name] of Object.entries(TESTS_BY_FAULT)) {
  t.test(`${fault} fails "${name}"`, async (t) => {
    t.strictSame(getNames(await runOnly(name, { sim: true, faults: [fault] }), 'failed'), [name]);
  });
}

t.test('the tests of a board that does not respond are skipped', async (t) => {
  const { results } = await runOnly('Encoder: every register', { sim: true, faults: ['pgp-link-down'] });
  t.hasStrict(results, [{ outcome: 'skipped', message: 'Encoder does not respond' }]);
});

t.test('a declared firmware version replaces the version of the map', async (t) => {
  const getOutcome = async (version) => {
    const rig = { ...BUILT_IN_RIG, bench: { firmware: { Encoder: version } } };
    return (await runOnly('Encoder: it has the expected firmware', { rig })).results[0].outcome;
  };
  t.equal(await getOutcome(0x0203_0000), 'passed');
  t.equal(await getOutcome(0x0203_0001), 'failed');
});

t.test('a declared version accepts firmware that the map does not', async (t) => {
  const target = { sim: true, faults: ['wrong-firmware-version'] };
  const { properties } = await runOnly('no test', target);
  const rig = { ...BUILT_IN_RIG, bench: { firmware: { Encoder: Number(properties['Encoder.version']) } } };
  const report = await runOnly('Encoder: it has the expected firmware', { rig, faults: target.faults });
  t.equal(report.results[0].outcome, 'passed');
});

t.test('a board whose first register fails does not respond', async (t) => {
  const board = device('A', { Id: uint(0, 'A register') });
  const replay = createTemporaryDirectory(t)('empty.jsonl', '');
  const { results } = await runOnly('the board answers', { board, sim: true }, { replay });
  t.hasStrict(results[0], { outcome: 'failed', path: 'Id' });
});

t.test('a modified setting fails the reset values only with `fresh`', async (t) => {
  class ModifiedModel {
    constructor(board) {
      board.getBlock().setValueProvider('Period', () => 6);
    }
  }
  const map = device('A', {
    Period: uint(0, 'A setting', { reset: 5 }),
    Id: uint(4, 'A constant', { reset: 1, access: 'ro' }),
  });
  const board = { type: 'a', rootName: 'A', reach: 'card', map, model: { load: async () => ModifiedModel } };
  const getOutcome = async (fresh) =>
    (await runOnly('reset values', { board, sim: true }, { fresh })).results[0].outcome;
  t.equal(await getOutcome(false), 'passed');
  t.equal(await getOutcome(true), 'failed');
});
