import t from 'tap';
import { connectToServer } from '../../../tree/server/connect-to-server.ts';
import { findFreePort } from '../../support/ports.ts';

t.test('a rogue URL selects the Rogue client, whatever its case', async (t) => {
  await t.rejects(connectToServer({ url: `ROGUE://127.0.0.1:${await findFreePort(2)}` }), /Cannot connect to Rogue/);
});

t.test('a server key is rejected for Rogue', async (t) => {
  const url = `rogue://127.0.0.1:${await findFreePort(2)}`;
  await t.rejects(connectToServer({ url, serverKey: 'server.pub' }), { kind: 'input', message: /no authentication/ });
});
