import t from 'tap';
import { Poller } from '../../../../tree/transport/pcie/poller.ts';

function createPoller() {
  const calls: string[] = [];
  const state = { calls, dispatch: undefined };
  const recordCall = (name, { readable, writable }) =>
    calls.push(`${name} ${readable ? 'r' : ''}${writable ? 'w' : ''}`);
  const poll = (_, events, listener) => {
    recordCall('poll', events);
    state.dispatch = listener;
    return {
      start: (next) => recordCall('start', next),
      stop: () => calls.push('stop'),
      close: () => calls.push('close'),
    };
  };
  return Object.assign(state, { poller: new Poller({ poll }, 3) });
}

t.test('one handle is updated only when the set of events changes', async (t) => {
  const { poller, calls } = createPoller();
  poller.setListener('readable', () => {});
  poller.setListener('readable', () => {});
  poller.setListener('writable', () => {});
  poller.setListener('readable', undefined);
  poller.setListener('writable', undefined);
  poller.close();
  t.strictSame(calls, ['poll r', 'start rw', 'start w', 'stop', 'close']);
});

for (const [status, events, expected] of [
  [0, { readable: true, writable: false }, ['readable']],
  [0, { readable: false, writable: true }, ['writable']],
  [-1, { readable: false, writable: false }, ['writable', 'readable']],
] as const) {
  t.test(`status ${status} calls the listeners ${expected.join()}`, async (t) => {
    const state = createPoller();
    const called: string[] = [];
    for (const event of ['readable', 'writable']) state.poller.setListener(event, () => called.push(event));
    state.dispatch(status, events);
    t.strictSame(called, expected);
  });
}
