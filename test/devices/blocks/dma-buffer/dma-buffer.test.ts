import t from 'tap';
import { dmaBuffer } from '../../../../devices/blocks/dma-buffer/dma-buffer.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';

const checkHealth = (overrides = {}) => evaluateCheck(dmaBuffer, 'DmaPause', { FreeListPause: 0, ...overrides });

t.test('an unpaused buffer is healthy', async (t) => {
  t.equal(checkHealth().severity, 'ok');
});

t.test('a pause is a warning', async (t) => {
  const { severity, message } = checkHealth({ FreeListPause: 1 });
  t.equal(severity, 'warning');
  t.match(message, /buffer is full/);
});
