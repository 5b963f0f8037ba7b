import t from 'tap';
import { triggerBuffer } from '../../../../devices/blocks/trigger-buffer/trigger-buffer.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';

const checkHealth = (overrides = {}) =>
  evaluateCheck(triggerBuffer, 'BufferPause', { XpmPause: true, MasterEnable: true, PauseThreshold: 16, ...overrides });

t.test('an enabled buffer that pauses is a warning', async (t) => {
  const { severity, message } = checkHealth();
  t.equal(severity, 'warning');
  t.match(message, /is full/);
});

t.test('a PauseThreshold of 0 is an error', async (t) => {
  const { severity, message } = checkHealth({ PauseThreshold: 0 });
  t.equal(severity, 'error');
  t.match(message, /PauseThreshold is 0/);
});

t.test('the pause of a disabled buffer is ignored', async (t) => {
  t.equal(checkHealth({ MasterEnable: false }).severity, 'ok');
});

t.test('a buffer that does not pause is healthy', async (t) => {
  t.equal(checkHealth({ XpmPause: false }).severity, 'ok');
});
