import t from 'tap';
import { migToPcieDma } from '../../../../devices/blocks/tdet/tdet.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';

const checkHealth = (overrides = {}) =>
  evaluateCheck(migToPcieDma.nodes.Channel[0], 'DmaPause', {
    BlocksFree: 64,
    BlocksQueued: 1,
    BlocksPause: 64,
    ...overrides,
  });

t.test('BlocksFree at the threshold is a warning', async (t) => {
  const { severity, message } = checkHealth();
  t.equal(severity, 'warning');
  t.match(message, /buffer is full/);
});

t.test('BlocksFree above the threshold is healthy', async (t) => {
  t.equal(checkHealth({ BlocksFree: 65 }).severity, 'ok');
});

t.test('a lane with no queued blocks is healthy', async (t) => {
  t.equal(checkHealth({ BlocksFree: 0, BlocksQueued: 0 }).severity, 'ok');
});
