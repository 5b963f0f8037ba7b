import t from 'tap';
import { parseFcomAddress } from '../../../devices/feedback/fcom-address.ts';
import { FcomReceiver } from '../../../devices/feedback/fcom-receiver.ts';
import { createId } from '../../../tree/protocol/fcom.ts';

t.test('a multicast group is joined at its first subscription, and left after its last', async (t) => {
  const calls = [];
  const mockSocket = {
    on: () => mockSocket,
    addMembership: (host) => calls.push(`join ${host}`),
    dropMembership: (host) => calls.push(`leave ${host}`),
  };
  const receiver = new FcomReceiver(mockSocket, parseFcomAddress('239.219.8.0'), {});
  const unsubscribeFirst = receiver.subscribe(createId(9, 8));
  t.strictSame(calls.splice(0), ['join 239.219.8.9']);
  const unsubscribeSecond = receiver.subscribe(createId(9, 9));
  unsubscribeFirst();
  t.strictSame(calls, []);
  unsubscribeSecond();
  t.strictSame(calls, ['leave 239.219.8.9']);
});
