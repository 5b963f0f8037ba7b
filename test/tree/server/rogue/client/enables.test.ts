import t from 'tap';
import { EnableSnapshot } from '../../../../../tree/server/rogue/client/enables.ts';

const node = { definition: { devicePaths: ['Top.A'] } };

for (const [state, hint] of [
  [false, 'Set its "enable" to True.'],
  ['parent', 'Enable its parent.'],
  ['deps', 'Its enable dependencies are false.'],
]) {
  t.test(`the state ${state} is disabled`, async (t) => {
    const snapshot = new EnableSnapshot({ sendRequest: async () => state });
    await t.rejects(snapshot.assertEnabled(node), { message: `The device A is disabled in Rogue. ${hint}` });
  });
}

t.test('a snapshot requests each device once', async (t) => {
  const requests = [];
  const snapshot = new EnableSnapshot({ sendRequest: async (request) => requests.push(request) > 0 });
  await Promise.all([snapshot.assertEnabled(node), snapshot.assertEnabled(node)]);
  t.strictSame(requests, [{ path: 'Top.A.enable', attribute: 'value' }]);
});
