import t from 'tap';
import { CyclePhase } from '../../../../devices/encoder/absolute/cycle-phase.ts';

const CYCLE_NS = 100_000;
/** 910 buckets are 980 us. */
const TRIGGER = { pulseId: 910 };
const ON_GRID_TIMING_NS = 20_000;
/** 1000 ns of jitter, and 100 ppm of 1 ms. */
const TOLERANCE_NS = 1100;

function createPhase() {
  const phase = new CyclePhase(CYCLE_NS);
  phase.addPair({ pulseId: 0 }, { timing: 0 });
  return phase;
}

for (const [errorNs, isInPhase, isPhaseStep] of [
  [TOLERANCE_NS - 5, true, false],
  [5 - TOLERANCE_NS, true, false],
  [TOLERANCE_NS + 5, false, false],
  [4 * TOLERANCE_NS - 10, false, false],
  [4 * TOLERANCE_NS + 10, false, true],
]) {
  t.test(`an error of ${errorNs} ns: isInPhase is ${isInPhase}, isPhaseStep is ${isPhaseStep}`, async (t) => {
    const packet = { timing: ON_GRID_TIMING_NS + errorNs };
    t.equal(createPhase().isInPhase(TRIGGER, packet), isInPhase);
    t.equal(createPhase().isPhaseStep(TRIGGER, packet), isPhaseStep);
  });
}

t.test('the first pair can have any phase, and a second pair on its grid locks', async (t) => {
  const phase = new CyclePhase(CYCLE_NS);
  t.strictSame([phase.addPair({ pulseId: 0 }, { timing: 50_000 }), phase.isLocked], [true, false]);
  t.strictSame([phase.addPair(TRIGGER, { timing: ON_GRID_TIMING_NS }), phase.isLocked], [false, false]);
  t.strictSame([phase.addPair(TRIGGER, { timing: ON_GRID_TIMING_NS + 50_000 }), phase.isLocked], [true, true]);
});
