import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import t from 'tap';
import { runScamp, runScampJson } from '../support/cli.ts';
import { createTemporaryDirectory, startService } from '../support/programs.ts';

const COUNTER = 'Encoder.App.Fmc';

/** Starts a simulator. Each call of `run` and `get` is a new process. */
async function startBench(t, getPath = createTemporaryDirectory(t), rigName = 'rig.yml') {
  const createOptions = (user) => ({ env: { ...process.env, SCAMP_STATE_DIRECTORY: getPath(user) } });
  const target = `--rig ${getPath(rigName)}`;
  const sim = await startService(t, `sim --overwrite --out ${getPath(rigName)}`, createOptions('operator'));
  const run = (command, user = 'operator') => runScamp(`${command} ${target}`, createOptions(user));
  const get = async (path) =>
    (await runScampJson(`get ${path} --read-only ${target}`, createOptions('operator')))[path].value;
  const record = (user?) => run(`record --rate 1kHz --events 50 --out ${getPath('runs')}`, user);
  await run('set Sim.Encoder.Motion=Still');
  return { sim, getPath, run, get, record };
}

t.test('homing and its offset reach other processes, but no other simulator', async (t) => {
  const { sim, run, get, record, getPath } = await startBench(t);
  t.match((await record()).stdout, /Homing +Encoder not homed: no homing record exists/);
  const [, offset] = /AngleOffset is ([\d.]+) urad/.exec((await run('run home --yes')).stderr);
  t.equal((await get(`${COUNTER}.Angle`)).toFixed(3), offset);
  t.match((await record()).stdout, /Homing +Encoder homed \(absolute\), .* agrees with the absolute encoder/);
  t.match(await run(`set ${COUNTER}.AngleSign=-1 --read-only`), { status: 1, stderr: /read-only/ });
  const second = await startBench(t, getPath, 'second.yml');
  t.strictSame([await second.get('Homing.Status'), await second.get(`${COUNTER}.AngleOffset`)], ['not homed', 0]);
  await run('exec Sim.PowerCycle.Encoder');
  t.equal(await get('Homing.Cause'), 'the board has restarted');
  await sim.stop();
  t.strictSame(readdirSync(getPath('operator')), [], 'a simulator removes its state');
});

t.test(
  'after an alarm that was cleared unseen, no process of any user starts a run until the axis is homed',
  async (t) => {
    const { run, get, record } = await startBench(t);
    await run('set Sim.Encoder.Alarm=true');
    await run('set Sim.Encoder.Alarm=false');
    await run(`exec ${COUNTER}.LatchClear`);
    for (const user of ['operator', 'engineer'])
      t.match(await record(user), { status: 1, stderr: /not been homed/ }, user);
    await run('run home --yes');
    t.equal((await record()).status, 0);
    await run(`exec ${COUNTER}.PositionReset --yes`, 'engineer');
    t.match(await get('Homing.Cause'), /another state directory reset the count/);
  },
);

t.test('a corrupt state is unknown, with its cause, until the axis is homed', async (t) => {
  const { run, get, record, getPath } = await startBench(t);
  await run(`set ${COUNTER}.AngleSign=-1`);
  const file = getPath(`operator/${readdirSync(getPath('operator'))[0]}`);
  writeFileSync(file, readFileSync(file).subarray(0, 40));
  t.equal(await get('Homing.Status'), `unknown (The homing state in ${file} is not valid JSON)`);
  t.match(await run(`get ${COUNTER}.Angle`), { status: 1, stderr: /not valid JSON/ });
  t.match(await record(), { status: 1, stderr: /not valid JSON.*run home/ });
  t.match((await run('run home --yes')).stderr, /CountsPerMicroradian and AngleSign have their defaults/);
  t.equal(await get('Homing.Status'), 'homed (absolute)');
});
