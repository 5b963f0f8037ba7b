import t from 'tap';
import { createBlinker } from '../../../support/blinker.ts';
import { runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';

t.test('a board with no data flow has no rate and no history', async (t) => {
  const { status, stdout } = await runCommand(`status ${createBlinker(t).target}`);
  t.equal(status, 0);
  t.match(stdout, /^\S+ +sim:\S* +EMULATED\n\nBoards +ok\n\nNothing is wrong\.\n$/);
});

t.test('a stage whose counters cannot be read has no rate', async (t) => {
  const { ok, stages } = await runJsonCommand('status --sim --fault pgp-link-down');
  const rates = Object.fromEntries(stages.map(({ name, rateHz }) => [name, rateHz]));
  t.strictSame([ok, Math.round(rates.Timing / 10_000), rates.XPM, rates['Event builder']], [false, 93, 0, undefined]);
});

t.test('only the root cause is labeled CAUSE, and the exit status is 1', async (t) => {
  const { status, stdout } = await runCommand('status --sim --fault encoder-timing-down --fault overheating');
  t.strictSame([status, stdout.match(/^CAUSE/gm)], [1, ['CAUSE']]);
  t.match(stdout, /^CAUSE .*No timing link/m);
  t.match(stdout, /^Timing +\w+ +928\.\d kHz$/m);
});
