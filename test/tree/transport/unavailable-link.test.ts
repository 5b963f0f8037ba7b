import t from 'tap';
import { wallClock } from '../../../tree/base/clock.ts';
import { UnavailableError } from '../../../tree/base/errors.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { LinkStatus } from '../../../tree/transport/link.ts';
import { createUnavailableLink } from '../../../tree/transport/unavailable-link.ts';
import { createTestBus } from './test-board.ts';

const FIRST_RETRY_MS = 50;

t.test('without retry, every operation fails with the reason', async (t) => {
  const link = createUnavailableLink('absent');
  t.throws(() => link.bus.read(0, 1), { kind: 'link-lost', reason: 'absent' });
  t.throws(() => link.bus.write(0, Uint32Array.of(1)), { reason: 'absent' });
  await t.rejects(link.openStream(1), { reason: 'absent' });
  t.strictSame([link.bus.maxWords, link.bus.depth], [1024, 1]);
});

t.test('a failed retry replaces the reason', async (t) => {
  const clock = new VirtualClock('manual');
  const link = createUnavailableLink('absent', { clock, open: () => Promise.reject(new UnavailableError('busy')) });
  await clock.advance(FIRST_RETRY_MS);
  t.equal(link.status.error?.reason, 'busy');
});

t.test('after a successful retry, the bus, the status and close are delegated', async (t) => {
  const clock = new VirtualClock('manual');
  const status = new LinkStatus();
  const opened = {
    bus: { ...createTestBus(), maxWords: 8, depth: 4 },
    status,
    close: async () => status.lose('closed'),
  };
  const link = createUnavailableLink('absent', { clock, open: async () => opened });
  await clock.advance(FIRST_RETRY_MS);
  link.bus.write(4, Uint32Array.of(7));
  t.strictSame(link.bus.read(4, 1), Uint32Array.of(7));
  t.strictSame(
    [link.bus.maxWords, link.bus.depth, typeof link.openStream, link.status.error],
    [8, 4, 'undefined', undefined],
  );
  await link.close();
  t.equal(link.status.error?.reason, 'closed');
});

t.test('without retry, no reconnection is scheduled', async (t) => {
  const getTimers = t.capture(wallClock, 'after', () => () => {});
  await createUnavailableLink('absent').close();
  t.strictSame(getTimers(), []);
});
