import t from 'tap';
import { formatUser, getGroupIds, getUserName, resolveId } from '../../../../tree/server/rpc/accounts.ts';

const UNUSED_ID = 3_999_999;

t.test('resolveId accepts a name or any numeric id', async (t) => {
  t.equal(await resolveId('user', 'root'), 0);
  t.equal(await resolveId('group', String(UNUSED_ID)), UNUSED_ID);
  await t.rejects(resolveId('user', 'no-such-user'), /no user "no-such-user"/);
});

t.test('an unknown account has no name and no groups', async (t) => {
  t.equal(await getUserName(UNUSED_ID), undefined);
  t.strictSame(await getGroupIds('no-such-user'), []);
});

t.test('a user is formatted with the name, if there is one', async (t) => {
  t.strictSame([formatUser(0, await getUserName(0)), formatUser(5, undefined)], ['root (uid 0)', 'uid 5']);
});

t.test('a user is resolved in the user database, and a group in the group database', async (t) => {
  await t.rejects(resolveId('user', 'tty'), /no user "tty"/);
  await t.resolves(resolveId('group', 'tty'));
});
