// The real program, on a pseudo-terminal, rendered by xterm.js.
import { readFileSync } from 'node:fs';
import t from 'tap';
import { devGuiProgram } from '../support/paths.ts';
import { spawnProgram, createTemporaryDirectory, startService } from '../support/programs.ts';
import { KEYS, startDevGui } from '../support/terminal.ts';
import { openTree } from '../support/trees.ts';

async function openGui(t, args, options) {
  const gui = await startDevGui(args.split(' '), options);
  t.after(() => gui.close());
  await gui.waitForScreen(/Overview/);
  return gui;
}

const parsePosition = (text) => /Position +(-?\d+)/.exec(text)?.[1];

t.test('it opens on a moving position, labeled, and restores the terminal on each kind of exit', async (t) => {
  for (const quitGui of [(gui) => gui.type('q'), (gui) => gui.type(KEYS.ctrlC), (gui) => gui.child.kill('SIGTERM')]) {
    const gui = await openGui(t, '--sim', { columns: 80, rows: 24 });
    const firstPosition = parsePosition(
      await gui.waitForScreen((text) => parsePosition(text) && text.includes('EMULATED')),
    );
    await gui.waitForScreen((text) => parsePosition(text) !== firstPosition);
    quitGui(gui);
    await gui.exited;
    await gui.waitForScreen((text) => !text.includes('Overview'));
    t.strictSame([gui.screen.buffer.active.type, gui.screen.modes.mouseTrackingMode], ['normal', 'none']);
  }
});

const FAULT_MESSAGES = {
  'pgp-link-down': /PGP link on lane 0 is down/,
  'pgp-link-flaps': /PGP link has/,
  'pgp-cell-errors': /received with errors|had errors/,
  'encoder-timing-down': /No timing link/,
  'tdet-timing-down': /No timing link/,
  'timing-link-flaps': /timing link has been down/,
  'timing-crc-errors': /received with a CRC error/,
  'dead-time-stuck': /dead time, from link 0/,
  'head-alarm': /raised its alarm/,
  overheating: /9\d.* ?degC/,
};

for (const [fault, pattern] of Object.entries(FAULT_MESSAGES)) {
  t.test(`the first screen names ${fault}`, async (t) => {
    const gui = await openGui(t, `--sim --fault ${fault}`, { columns: 80, rows: 24 });
    await t.resolves(
      gui.waitForScreen((text) => pattern.test(text.split('\n').slice(2, 6).join(' ').replace(/\s+/g, ' '))),
    );
  });
}

t.test('browsing every screen writes nothing but bank selects', async (t) => {
  const trace = createTemporaryDirectory(t)('trace.jsonl');
  const gui = await openGui(t, `--sim --trace ${trace}`);
  for (const [key, pattern] of [
    ['2', /Homing/],
    ['3', /Velocity/],
    ['4', /LinkReady/],
    ['5', /Dead/i],
    ['6', /State/],
    ['?', /Keys\./],
  ]) {
    gui.type(key);
    await gui.waitForScreen((text) => pattern.test(text) && !/ \.\.\. /.test(text));
  }
  const writes = readFileSync(trace, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ op }) => op !== 'read');
  t.strictSame(
    [...new Set(writes.map(({ board, addr }) => `${board} ${addr}`))].filter((address) => address !== 'Xpm 0x00800004'),
    [],
  );
});

t.test('search, edit, the log, and the log as a sequence', async (t) => {
  const file = createTemporaryDirectory(t)('again.yml');
  const gui = await openGui(t, '--sim --board encoder-kcu105');
  gui.type('/scrpad');
  await gui.waitForScreen(/AxiVersion.ScratchPad/);
  gui.type(KEYS.enter);
  await gui.waitForScreen(/Scratch register/);
  gui.type(`:set Core.AxiVersion.ScratchPad=0xbeef${KEYS.enter}`);
  await gui.waitForScreen(/ScratchPad +0x0*beef/);
  gui.type(`:savelog ${file}${KEYS.enter}`);
  await gui.waitForScreen(/Saved/);
  t.match(readFileSync(file, 'utf8'), /Core.AxiVersion.ScratchPad.*(48879|beef)/);
});

t.test('it handles a resize and the mouse, and honors an ASCII locale and NO_COLOR', async (t) => {
  const gui = await openGui(t, '--sim', { columns: 80, rows: 24, env: { LANG: 'C', NO_COLOR: '1' } });
  gui.type('\x1b[<0;27;2M\x1b[<0;27;2m');
  await gui.waitForScreen(/Elatch/);
  gui.resize(160, 50);
  await gui.waitForScreen((text) => text.split('\n')[49].includes('quit'));
  t.notMatch(gui.output, /[\x80-\xff]|\[[34][0-8]m/);
});

t.test('after a link is lost, values are marked stale and keys still work', async (t) => {
  const sim = await startService(t, 'sim --board encoder-kcu105');
  const gui = await openGui(t, `--board encoder-kcu105 --link ${sim.links.Board[0]}`);
  await gui.waitForScreen(parsePosition);
  await sim.stop('SIGKILL');
  await gui.waitForScreen(/STALE/);
  gui.type('?');
  await t.resolves(gui.waitForScreen(/Keys\./));
});

t.test('it shows a served tree, and a run that another client starts', async (t) => {
  const { server } = await startService(t, 'serve --sim --listen 127.0.0.1:0');
  const gui = await openGui(t, `--server ${server}`);
  await (await openTree(t, { server })).RunControl.Start.exec();
  await t.resolves(gui.waitForScreen(/Event builder +ok +10\.\d kHz[^]*running/));
});

t.test('with no terminal, the error names the alternatives', async (t) => {
  const piped = spawnProgram(t, process.execPath, [devGuiProgram, '--sim']);
  t.equal((await piped.exited)[0], 2);
  t.match(piped.stderr, /scamp status/);
});

t.test('--lane is rejected together with another target', async (t) => {
  const piped = spawnProgram(t, process.execPath, [devGuiProgram, '--sim', '--lane', '0']);
  t.equal((await piped.exited)[0], 2);
  t.match(piped.stderr, /--dev and --lane cannot be combined/);
});

t.test('--standAloneMode is rejected for a board that is not an encoder', async (t) => {
  const gui = await startDevGui(['--sim', '--board', 'xpm', '--standAloneMode']);
  t.after(() => gui.close());
  await t.resolves(gui.waitForScreen(/exactly one encoder; found 0/));
});

t.test(
  '--standAloneMode brings up an encoder that is not exclusive, and a load shows its differences first',
  async (t) => {
    const file = createTemporaryDirectory(t)('run.yml', 'Root: { App: { EventBuilder: { Timeout: 77 } } }');
    const { links } = await startService(t, 'sim --board encoder-kcu105 --fault power-on');
    const gui = await openGui(t, `--board encoder-kcu105 --link ${links.Board[0]} --standAloneMode`);
    await gui.waitForScreen(/BringUpStandAlone: done/);
    await gui.waitForScreen(/Timing +ok/);
    const timeout = (await openTree(t, { board: 'encoder-kcu105', link: links.Board[1] })).App.EventBuilder.Timeout;
    gui.type(`:load ${file}${KEYS.enter}`);
    await gui.waitForScreen(/EventBuilder.Timeout.*0x4d/);
    t.equal(await timeout.get(), 0);
    gui.type('y');
    await t.resolves(timeout.waitFor(77, { timeoutMs: 30_000 }));
  },
);
