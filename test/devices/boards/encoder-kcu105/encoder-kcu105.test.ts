import t from 'tap';
import { ENCODER_BUFFER, encoderKcu105 } from '../../../../devices/boards/encoder-kcu105/encoder-kcu105.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';

for (const [isEnabled, isBlowoffSet, severity, isRunning] of [
  [true, true, 'warning', false],
  [true, false, 'ok', true],
  [false, true, 'ok', false],
  [false, false, 'ok', false],
]) {
  t.test(`health and RunState with MasterEnable ${isEnabled} and Blowoff ${isBlowoffSet}`, async (t) => {
    const inputs = { [`${ENCODER_BUFFER}.MasterEnable`]: isEnabled, 'App.EventBuilder.Blowoff': isBlowoffSet };
    t.equal(evaluateCheck(encoderKcu105.map, 'Blowoff', inputs).severity, severity);
    t.equal(encoderKcu105.map.nodes.RunState.compute(isEnabled, isBlowoffSet), isRunning);
  });
}
