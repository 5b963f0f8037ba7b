import t from 'tap';
import { LinkStatus } from '../../../tree/transport/link.ts';

t.test('a listener is called only when the state or the reason changes', async (t) => {
  const status = new LinkStatus();
  const reasons = [];
  status.onChange((error) => reasons.push(error?.reason));
  status.regain();
  for (const reason of ['A', 'A', 'B']) status.lose(reason);
  status.regain();
  t.strictSame(reasons, ['A', 'B', undefined]);
});

t.test('follow mirrors another status until it is canceled', async (t) => {
  const source = new LinkStatus();
  const follower = new LinkStatus();
  source.lose('A');
  const cancel = follower.follow(source);
  t.equal(follower.error?.reason, 'A');
  source.regain();
  cancel();
  source.lose('B');
  t.equal(follower.error, undefined);
});
