import t from 'tap';
import { findDaq } from '../../../../devices/daq/devices.ts';
import { getBoard, listRigTargets } from '../../../../devices/daq/ownership/run-resources.ts';
import { listenForStop } from '../../../../devices/daq/ownership/stop-channel.ts';
import { Claim } from '../../../../tree/access/claim.ts';
import { runAsCleanup } from '../../../../tree/base/call-context.ts';
import { openRig } from '../runs.ts';

async function openOwnership(t, options = {}) {
  const { root } = await openRig(t, {}, options);
  const { ownership, layout } = (await findDaq(root)).control;
  const requesters = [];
  const addOtherOwner = async () => {
    const claim = new Claim({}, () => 'run 3');
    t.after(() => claim.release());
    t.after(await listenForStop(claim.id, async (requester) => void requesters.push(requester)));
    await claim.add(await listRigTargets(root, layout));
  };
  return { root, ownership, requesters, addOtherOwner };
}

t.test('the owner is nobody, a command, or an unrecorded run', async (t) => {
  const { root, ownership } = await openOwnership(t);
  t.equal(await ownership.describeOwner(), '');
  await ownership.acquire();
  t.match(await ownership.describeOwner(), /^a run-control command of pid \d+ .*\)$/);
  await root.RunControl.Step.exec(1);
  t.match(await ownership.describeOwner(), /^an unrecorded run of pid/);
});

t.test('another owner receives one stop request, except from a cleanup block', async (t) => {
  const { ownership, requesters, addOtherOwner } = await openOwnership(t);
  const stopInCleanup = () => runAsCleanup(() => ownership.stopOtherOwners({}));
  t.strictSame([await ownership.stopOtherOwners({}), await stopInCleanup()], [false, false]);
  await addOtherOwner();
  t.equal(await ownership.describeOwner(), 'run 3');
  t.strictSame([await stopInCleanup(), requesters.length], [true, 0]);
  t.strictSame([await ownership.stopOtherOwners({}), requesters.length], [true, 1]);
});

t.test('after a failed acquire, only the second Stop ends the run of the owner', async (t) => {
  const { ownership, addOtherOwner } = await openOwnership(t);
  await addOtherOwner();
  t.capture(Claim.prototype, 'add', () => Promise.reject(new Error('in use')));
  await t.rejects(ownership.acquire(), /in use/);
  await t.rejects(ownership.stopOtherOwners({}), /To end run 3, repeat Stop/);
  t.equal(await ownership.stopOtherOwners({}), true);
});

t.test('a read-only rig makes no claim, and stops no run', async (t) => {
  const { ownership, addOtherOwner } = await openOwnership(t, { readOnly: true });
  await ownership.acquire();
  t.equal(await ownership.describeOwner(), '');
  await addOtherOwner();
  await t.rejects(ownership.stopOtherOwners({}), /opened read-only/);
});

t.test('enabled groups are unowned only on a host-wide board that has no owner', async (t) => {
  const { root, ownership, addOtherOwner } = await openOwnership(t);
  await root.node('Xpm.XPM.XpmApp.Group[1].l0En').set(1);
  t.strictSame(await ownership.findUnownedGroups(), []);
  t.intercept(getBoard(root, 'Xpm'), 'isHostWide', { value: true });
  t.strictSame(await ownership.findUnownedGroups(), [1]);
  await addOtherOwner();
  t.strictSame(await ownership.findUnownedGroups(), []);
});
