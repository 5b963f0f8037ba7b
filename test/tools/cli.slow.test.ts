import { execFileSync } from 'node:child_process';
import t from 'tap';
import { runScamp, runScampJson } from '../support/cli.ts';
import { needsProgram, createTemporaryDirectory, startService } from '../support/programs.ts';

const ENCODER = '--sim --board encoder-kcu105';

t.test('get --json prints enum labels, and decimal strings above 2^53', async (t) => {
  const map = createTemporaryDirectory(t)(
    'm.yml',
    "name: M\nnodes:\n  Wide: { offset: 0, bits: 64, reset: '0x20000000000001' }\n  Mode: { offset: 8, bit: 0, enum: { 0: Dark } }",
  );
  t.hasStrict(await runScampJson(`get M.Wide Mo* --sim --board ${map}`), {
    Wide: { value: '9007199254740993' },
    Mode: { value: 'Dark' },
  });
});

t.test('invalid arguments exit with status 2, and a hardware failure with 1', async (t) => {
  const cases = [
    [`get App.Fmc.Positon ${ENCODER}`, 2, /"Position"/],
    [`set App.Fmc.Polarity=2 ${ENCODER}`, 2, /true or false/],
    ['get App.Fmc.Position', 2, /No target was specified/],
    [`set Core.AxiVersion.ScratchPad=1 --read-only ${ENCODER}`, 1, /read-only/],
    ['get Encoder.App.Fmc.Position --sim --fault pgp-link-down', 1, /Encoder.App.Fmc.Position/],
    ['status --sim --fault encoder-timing-down', 1, /No timing link/],
  ];
  for (const [args, status, message] of cases) {
    const result = await runScamp(args);
    t.equal(result.status, status, args);
    t.match(result.stdout + result.stderr, message, args);
  }
});

t.test('a snapshot shows the same values, and cannot be written', async (t) => {
  const file = createTemporaryDirectory(t)('image.json');
  await runScamp(`snapshot ${file} ${ENCODER}`);
  const image = `--board encoder-kcu105 --link image:${file}`;
  t.strictSame(
    await runScampJson(`get Core.AxiVersion.Build* ${image}`),
    await runScampJson(`get Core.AxiVersion.Build* ${ENCODER}`),
  );
  t.equal((await runScamp(`set Core.AxiVersion.ScratchPad=1 ${image}`)).status, 1);
});

t.test('a board that reports a different image is written only with --force', async (t) => {
  const { links } = await startService(t, 'sim --board kcu1500-lcls2-pgp4');
  const set = `set AxiPcieCore.AxiVersion.ScratchPad=1 --board kcu1500-pgp4 --link ${links.Board[0]}`;
  const { status, stderr } = await runScamp(set);
  t.equal(status, 1);
  t.match(stderr, /kcu1500-lcls2-pgp4/);
  t.equal((await runScamp(`${set} --force`)).status, 0);
});

t.test('a node with `confirm` requires --yes on a board that is not emulated', async (t) => {
  const { links } = await startService(t, 'sim --board encoder-kcu105');
  const map = createTemporaryDirectory(t)('m.yml', 'name: M\nnodes:\n  Pad: { offset: 4, confirm: It is lost. }');
  const set = `set Pad=1 --board ${map} --link ${links.Board[0]}`;
  const { status, stderr } = await runScamp(set);
  t.equal(status, 2);
  t.match(stderr, /It is lost.*--yes/);
  t.equal((await runScamp(`${set} --yes`)).status, 0);
});

t.test("a map's text is escaped in the terminal and in a C header", needsProgram('gcc'), async (t) => {
  const file = createTemporaryDirectory(t);
  const map = file('m.yml', 'name: M\nnodes:\n  A: { offset: 8, bit: 4, bits: 2, description: "\\e[2J */ #error" }');
  t.notMatch((await runScamp(`ls --board ${map} --sim`)).stdout, '\x1b');
  const header = (await runScamp(`map --format c --board ${map}`)).stdout;
  const source = file('use.c', `${header}\n_Static_assert(M_A_ADDR == 8 && M_A_MASK == 0x30, "");`);
  t.doesNotThrow(() => execFileSync('gcc', ['-fsyntax-only', source]));
});
