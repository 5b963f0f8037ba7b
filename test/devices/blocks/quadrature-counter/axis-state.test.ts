import * as fc from 'fast-check';
import t from 'tap';
import {
  INITIAL_STATE,
  applyLoss,
  formatAxisState,
  parseAxisState,
} from '../../../../devices/blocks/quadrature-counter/axis-state.ts';
import { LOSSES } from '../../../../devices/blocks/quadrature-counter/losses.ts';
import { UnavailableError } from '../../../../tree/base/errors.ts';
import { forAll } from '../../../support/seeded.ts';

const HOME = { method: 'index', uncertaintyCounts: 3, homedAtMs: 5, boot: { timeMs: 5, upSeconds: 9 }, polarity: true };
const HOMED = { ...INITIAL_STATE, home: HOME, sign: -1, offsetMicroradians: 0.1 + 0.2 };
const parseChanged = (changes) => () => parseAxisState(formatAxisState({ ...HOMED, ...changes }), 'axis.json');

t.test('a state survives its file', async (t) => t.strictSame(parseChanged({})(), HOMED));

t.test('a fault of the file is named', async (t) => {
  t.throws(() => parseAxisState('{"formatVersion": 1, "si', 'axis.json'), /axis.json is not valid JSON/);
  t.throws(() => parseAxisState('null', 'axis.json'), /must have formatVersion 1; received none/);
  t.throws(parseChanged({ formatVersion: 2 }), /must have formatVersion 1; received 2/);
  t.throws(parseChanged({ sign: 0 }), /invalid sign/);
  t.throws(parseChanged({ home: { ...HOME, boot: null } }), /invalid home/);
  t.throws(parseChanged({ cause: '\x1b[2J' }), /invalid cause/);
});

t.test('any value for any key is accepted or gives an UnavailableError', (t) =>
  t.resolves(
    forAll([fc.constantFrom('formatVersion', ...Object.keys(HOMED)), fc.jsonValue()], (key, value) => {
      try {
        parseChanged({ [key]: value })();
      } catch (error) {
        if (!(error instanceof UnavailableError)) throw error;
      }
    }),
  ),
);

t.test('the first loss is the cause, unless an alarm follows', async (t) => {
  const afterResets = applyLoss(applyLoss(HOMED, LOSSES.restart), LOSSES.reset);
  t.hasStrict(afterResets, { home: undefined, cause: LOSSES.restart.cause, isHomingRequired: false, sign: -1 });
  const afterAlarm = applyLoss(applyLoss(afterResets, LOSSES.alarm), LOSSES.reset);
  t.hasStrict(afterAlarm, { cause: LOSSES.alarm.cause, isHomingRequired: true });
});

for (const [key, value] of [
  ['countsPerMicroradian', 0],
  ['countsPerMicroradian', -1],
  ['countsPerMicroradian', '2'],
  ['generation', -1],
  ['generation', 0.5],
]) {
  t.test(`${key} ${JSON.stringify(value)} is rejected`, async (t) => {
    t.throws(parseChanged({ [key]: value }), new RegExp(`invalid ${key}`));
  });
}
