// SCAMP_SOAK=100000 runs the long form.
import t from 'tap';
import { getTestProgramArgs } from '../../support/paths.ts';
import { spawnProgram } from '../../support/programs.ts';
import { REMOTE_PEERS } from './remote-peers.ts';

const OPERATIONS = Number(process.env.SCAMP_SOAK ?? 1500);
const FAULT_ONE_IN = process.env.SCAMP_SOAK ? 500 : 80;
const timeout = 120_000 + 20 * OPERATIONS;
t.setTimeout(6 * timeout);

for (const [name, peer] of Object.entries(REMOTE_PEERS)) {
  t.test(
    `over ${name}, corrupted replies cause no invalid value, no second strobe and no hang`,
    { ...peer.options, timeout },
    async (t) => {
      const { url, env, injectFault } = await peer.start(t, FAULT_ONE_IN);
      const soak = spawnProgram(
        t,
        process.execPath,
        ['--expose-gc', ...getTestProgramArgs('tree/transport/soak'), url, `${OPERATIONS}`, 'srp'],
        { env },
      );
      const [status] = await soak.exited;
      t.equal(status, 0, soak.stderr);
      const { failures, fired, heapGrowth } = JSON.parse(soak.stdout);
      t.comment(`${injectFault.count} corrupted, ${soak.stdout}`);
      t.ok(injectFault.count > 10, 'replies were corrupted');
      t.ok(failures < OPERATIONS / 4 && fired > OPERATIONS / 10, 'most operations succeed');
      t.ok(heapGrowth < 2e6, 'the heap does not grow');
    },
  );
}
