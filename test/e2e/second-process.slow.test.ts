// A run's owner, as other processes of the host see it.
import { readFileSync, readdirSync, rmSync } from 'node:fs';
import t, { type Test } from 'tap';
import { open } from '../../tools/api/open.ts';
import type { Rig } from '../../tree/config/rig.ts';
import { runScamp } from '../support/cli.ts';
import { spawnScamp, createTemporaryDirectory, startService } from '../support/programs.ts';

t.setTimeout(180_000);

const getPath = createTemporaryDirectory(t);
const rigFile = getPath('sim.yml');
const sim = await startService(t, `sim --out ${rigFile}`);
const observer = await open({ rig: rigFile });
t.after(() => observer.close());
const RIG = `--rig ${rigFile}`;
const POSITION_RESET = 'App.Fmc.PositionReset';
const triggersEnabled = observer.node('Xpm.XPM.XpmApp.Group[0].l0En');

async function startRecording(t: Test, options = '') {
  const outputDirectory = createTemporaryDirectory(t)('runs');
  const owner = spawnScamp(
    t,
    `record ${RIG} --rate 1kHz --slow-update off --run 12 --out ${outputDirectory}${options}`,
  );
  await triggersEnabled.waitFor(1, { timeoutMs: 60_000 });
  const description = `run 12 of pid ${owner.child.pid} of user \\S+ \\(scamp record `;
  return { owner, outputDirectory, refusal: new RegExp(`is in use by ${description}`) };
}

t.test('during a recording', async (t) => {
  const { owner, outputDirectory, refusal } = await startRecording(t, ' --seconds 1000');

  await t.test('run-control commands and homing are refused before their first write', async (t) => {
    const trace = getPath('trace.jsonl');
    const commands = ['run configure', 'run clearreadout', 'run bringup', 'run home', `record --out ${getPath('b')}`];
    for (const command of commands) {
      rmSync(trace, { force: true });
      t.match(
        await runScamp(`${command} ${RIG} --yes --trace ${trace} --overwrite`),
        { status: 1, stderr: refusal },
        command,
      );
      t.notMatch(readFileSync(trace, 'utf8'), /"op": ?"(write|post)"/, command);
    }
  });

  await t.test('a write is refused through each link of the board', async (t) => {
    const links = [...sim.links.Encoder, sim.links.Encoder[0].replace('127.0.0.1', 'localhost')];
    for (const link of links) {
      await using encoder = await open({ board: 'encoder-kcu105', link });
      await t.rejects(encoder.node(POSITION_RESET).exec(), { kind: 'refused', message: refusal }, link);
    }
  });

  await t.test("the card's lane is refused, and harmless writes are not", async (t) => {
    await t.rejects(observer.node('Card.Lane[0].Ctrl.TxDisable').set(true), { message: refusal });
    await t.resolves(observer.setAll({ 'Encoder.Core.AxiVersion.ScratchPad': 1, 'Sim.Encoder.Step': 1 }));
  });

  await t.test('the boards of another emulator are not locked', async (t) => {
    const other = await startService(t, 'sim --board encoder-kcu105');
    await using encoder = await open({ board: 'encoder-kcu105', link: other.links.Board[0] });
    await t.resolves(encoder.node(POSITION_RESET).exec());
  });

  await t.test('a suspended owner keeps its claim, and is named by its pid', async (t) => {
    owner.child.kill('SIGSTOP');
    const attempt = observer
      .node(`Encoder.${POSITION_RESET}`)
      .exec()
      .finally(() => owner.child.kill('SIGCONT'));
    await t.rejects(attempt, { message: `pid ${owner.child.pid}, which does not respond` });
  });

  await t.test('the regression is refused', async (t) => {
    t.match(await runScamp(`hil ${RIG} --suite boards`), { status: 1, stderr: refusal });
  });

  await t.test("the Stop in a refused program's cleanup leaves the run alone", async (t) => {
    const sequence = getPath(
      'refused.yml',
      'steps:\n  - exec: RunControl.Start\nfinally:\n  - exec: RunControl.Stop\n',
    );
    t.match(await runScamp(`run ${sequence} ${RIG}`), { status: 1, stderr: refusal });
    await t.rejects(observer.node('RunControl.Start').exec(), { message: refusal });
    await t.rejects(observer.node('RunControl.Stop').exec(), { message: /repeat Stop/ });
    t.match(await observer.node('RunControl.Owner').get(), /^run 12 /);
  });

  await t.test('a read-only process cannot stop it', async (t) => {
    t.match(await runScamp(`run stop ${RIG} --read-only`), {
      status: 1,
      stderr: /read-only, so it cannot stop run 12/,
    });
  });

  await t.test('run stop ends it in order, and the owner reports who stopped it', async (t) => {
    t.match(await runScamp(`run stop ${RIG}`), { status: 0, stderr: /Stopped run 12 of pid/ });
    t.strictSame(
      readdirSync(outputDirectory).filter((name) => name.endsWith('.inprogress')),
      [],
    );
    t.equal((await owner.exited)[0], 1);
    t.match(owner.stderr, /stopped by pid \d+ of user \S+ \(scamp run stop .*before its 1000 s/);
    await t.resolves(observer.node(`Encoder.${POSITION_RESET}`).exec());
  });
});

t.test('triggers that a killed owner left on are a finding, until run stop', async (t) => {
  const { owner } = await startRecording(t);
  t.equal(await observer.node('RunControl.UnownedGroups').get(), '');
  await owner.stop('SIGKILL');
  for (const name of readdirSync('/tmp')) if (name.startsWith(`scamp-run-${owner.child.pid}-`)) rmSync(`/tmp/${name}`);
  t.match(await runScamp(`status ${RIG}`), {
    status: 1,
    stdout: /CAUSE.*Triggers are on \(groups: 0, 1\).*`scamp run stop`/,
  });
  t.equal((await runScamp(`run stop ${RIG}`)).status, 0);
  t.equal(await triggersEnabled.get(), 0);
  t.equal(await observer.node('RunControl.UnownedGroups').get(), '');
});

t.test("a served run names its client, and refuses the server's other clients", async (t) => {
  const server = await startService(t, `serve ${RIG}`);
  await using client = await open({ server: server.server });
  await client.node('RunControl.Start').exec();
  const refusal = { message: new RegExp(`pid ${server.child.pid} .* for the client \\S+`) };
  await t.rejects(client.node(`Encoder.${POSITION_RESET}`).exec(), refusal);
  await t.rejects(observer.node(`Encoder.${POSITION_RESET}`).exec(), refusal);
  await observer.node('RunControl.Stop').exec();
  t.match(await client.node('RunControl.Warnings').get(), `stopped by pid ${process.pid} `);
  await t.rejects(client.node('RunControl.Step').exec(1), { message: /The run was stopped by pid/ });
});

t.test('concurrent accesses to different members of a bank do not interfere', async (t) => {
  await using other = await open({ rig: rigFile });
  const delays = [observer, other].map((root, index) => root.node(`Xpm.XPM.XpmApp.Group[${6 + index}].L0Delay`));
  await Promise.all(
    delays.map(async (delay, index) => {
      for (let count = 1; count <= 20; count++) await delay.set(50 * index + count);
    }),
  );
  t.strictSame(await Promise.all(delays.map((delay) => delay.get())), [20, 70]);
});

/** Runs `first`, and takes a step of `second` meanwhile. */
async function runTogether(t: Test, first: Partial<Rig>, second: Partial<Rig>): Promise<void> {
  const { Encoder, Tdet, Xpm } = sim.rig.boards;
  const common = { boards: { Encoder, Tdet, Xpm }, runControl: { slowUpdate: 'off' } };
  await using firstRig = await open({ rig: { ...common, groups: { 2: { rate: '100Hz' } }, ...first } });
  await using secondRig = await open({ rig: { ...common, groups: { 3: { rate: '1kHz' } }, ...second } });
  await firstRig.node('RunControl.Start').exec();
  await secondRig.node('RunControl.Step').exec(10);
  t.equal(await secondRig.node('RunControl.Events').get(), 10);
  await secondRig.node('RunControl.Stop').exec();
  await t.rejects(secondRig.node('RunControl.BringUp').exec(), { message: /XPM.BringUp.*in use by/ });
  t.equal(await firstRig.node('RunControl.State').get(), 'running');
  await firstRig.node('RunControl.Stop').exec();
}

t.test('rigs with different groups share an XPM', (t) =>
  runTogether(t, { receivers: { Encoder: {} } }, { receivers: { Tdet: {} } }),
);

t.test('rigs on different lanes share a card', (t) =>
  runTogether(t, { receivers: { Tdet: { lane: 0 } } }, { receivers: { Tdet: { lane: 1 } } }),
);
t.end();
