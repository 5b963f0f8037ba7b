import { existsSync, statSync } from 'node:fs';
import t from 'tap';
import { getStopSocketPath, listenForStop, requestStop } from '../../../../devices/daq/ownership/stop-channel.ts';
import { createHolderId } from '../../../../tree/base/host-lock.ts';

const createRequest = () => ({ claimId: createHolderId(), owner: 'run 3', requester: 'the operator' });

t.test('the owner receives the name of the requester', async (t) => {
  const request = createRequest();
  const requesters: string[] = [];
  t.after(await listenForStop(request.claimId, async (requester) => void requesters.push(requester)));
  await requestStop(request);
  t.strictSame(requesters, ['the operator']);
});

t.test("the requester receives the owner's failure", async (t) => {
  const request = createRequest();
  t.after(await listenForStop(request.claimId, () => Promise.reject(new Error('The disk is full.'))));
  await t.rejects(requestStop(request), { kind: 'expectation', message: 'Stopping run 3 failed: The disk is full.' });
});

t.test('the reply arrives although the stop closes the socket', async (t) => {
  const request = createRequest();
  const close = await listenForStop(request.claimId, async () => close());
  await requestStop(request);
  t.equal(existsSync(getStopSocketPath(request.claimId)), false);
});

t.test("only the owner's user and group may connect", async (t) => {
  const { claimId } = createRequest();
  t.after(await listenForStop(claimId, async () => {}));
  t.equal(statSync(getStopSocketPath(claimId)).mode & 0o777, 0o660);
});

t.test('a missing socket is an error that names the owner', async (t) => {
  await t.rejects(requestStop(createRequest()), { kind: 'unavailable', message: /run 3: ENOENT/ });
});

t.test('a message is truncated to 2000 characters', async (t) => {
  const request = createRequest();
  t.after(await listenForStop(request.claimId, () => Promise.reject(new Error('x'.repeat(3000)))));
  await t.rejects(requestStop(request), /failed: x{2000}$/);
});

t.test('an empty request does not stop the run', async (t) => {
  const request = { ...createRequest(), requester: '' };
  t.after(await listenForStop(request.claimId, async () => void t.fail('the run was stopped')));
  await t.rejects(requestStop(request), /closed without a reply/);
});

t.test('a second listener for one claim is rejected', async (t) => {
  const { claimId } = createRequest();
  t.after(await listenForStop(claimId, async () => {}));
  await t.rejects(
    listenForStop(claimId, async () => {}),
    /Cannot create the socket/,
  );
});
