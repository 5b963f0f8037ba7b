import { execFileSync } from 'node:child_process';
import t from 'tap';
import { AccessPolicy } from '../../../../tree/server/rpc/access-policy.ts';

const OTHER_USER = process.geteuid() === 0 ? 'daemon' : 'root';
const [OTHER_UID, OTHER_GROUP] = ['-u', '-gn'].map((flag) => String(execFileSync('id', [flag, OTHER_USER])).trim());
const authorize = async (options, uid = OTHER_UID) => (await AccessPolicy.create(options)).authorizeUser(Number(uid));

t.test("by default, only this process's user is authorized", async (t) => {
  t.equal((await authorize({}, process.geteuid())).mayWrite, true);
  t.equal(await authorize({}), undefined);
});

t.test('a group is authorized to read or to write', async (t) => {
  const name = `${OTHER_USER} (uid ${OTHER_UID})`;
  t.strictSame(await authorize({ readGroups: [OTHER_GROUP] }), { name, mayWrite: false });
  t.strictSame(await authorize({ writeGroups: [OTHER_GROUP] }), { name, mayWrite: true });
  t.equal(await authorize({ writeGroups: ['3999999'] }), undefined);
});

t.test('readOnly applies to the owner and to write groups', async (t) => {
  t.equal((await authorize({ readOnly: true }, process.geteuid())).mayWrite, false);
  t.equal((await authorize({ readOnly: true, writeGroups: [OTHER_GROUP] })).mayWrite, false);
});

t.test('an unknown group is an input error', async (t) => {
  await t.rejects(authorize({ readGroups: ['no-such-group'] }), { kind: 'input', message: /"no-such-group"/ });
});

t.test('a rejected user is reported once', async (t) => {
  const users = [];
  let nowMs = 0;
  const clock = { nowMs: () => (nowMs += 60_000) };
  const policy = await AccessPolicy.create({ clock, onRejected: (user) => users.push(user) });
  for (let count = 0; count < 3; count++) await policy.authorizeUser(3_999_999);
  t.strictSame(users, ['uid 3999999']);
});

t.test('a decision is cached for 10 s', async (t) => {
  let nowMs = 0;
  const policy = await AccessPolicy.create({ clock: { nowMs: () => nowMs } });
  const decision = policy.authorizeUser(process.geteuid());
  nowMs = 9999;
  t.equal(policy.authorizeUser(process.geteuid()), decision);
  nowMs = 10_000;
  t.not(policy.authorizeUser(process.geteuid()), decision);
});
