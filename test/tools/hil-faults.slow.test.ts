import t from 'tap';
import { runScamp } from '../support/cli.ts';

/** The name of the first test that each fault fails. */
const FIRST_FAILED_TESTS = {
  'stuck-bit': /no bit is stuck/,
  'aliased-address': /alias/,
  'neighbour-disturbed': /neighbours/,
  'strobe-sticks': /strobes read 0/,
  'wrong-reset-value': /reset values/,
  'missing-register': /every register answers/,
  'wrong-firmware-version': /firmware image and version/,
  overheating: /overheating/,
  'swapped-a-and-b': /A and B are not swapped/,
  'swapped-limits': /input P .* not swapped/,
  'head-alarm': /raises no alarm/,
  'counts-lost': /no counts are lost/,
  'position-saturates': /position wraps/,
  'error-count-wraps': /error count saturates/,
  'latch-will-not-clear': /LatchClear clears/,
  'limit-latch-dead': /P latches/,
  'position-reset-dead': /PositionReset/,
  'polarity-ignored': /Polarity/,
  'missed-triggers': /no triggers are missed/,
  'pgp-link-down': /over its PGP link/,
  'pgp-link-flaps': /no PGP link flaps/,
  'pgp-cell-errors': /PGP cell/,
  'frames-lost': /no frames are lost/,
  'encoder-timing-down': /Encoder: the timing link is locked/,
  'tdet-timing-down': /Tdet: the timing link is locked/,
  'timing-link-flaps': /timing link does not flap/,
  'timing-crc-errors': /timing CRC/,
  'wrong-reference-clock': /reference clock/,
  'timestamp-repeats': /none repeats/,
  'clearreadout-misses-fifo': /ClearReadout empties the FIFO/,
  'fifo-never-pauses': /FIFO pauses/,
  'overflow-not-latched': /overflow .* is latched/,
  'wrong-rate-divisor': /1kHz rate has its divisor/,
  'dead-time-stuck': /stuck in dead time/,
  'dead-time-ignored': /heeds a pause/,
  'slowupdate-takes-l1': /merge keeps both/,
  'slowupdate-dropped': /merge keeps both/,
};

t.jobs = 2;
t.setTimeout(480_000);
for (const fault of (await runScamp('sim --list-faults')).stdout.trim().split('\n')) {
  t.test(fault, async (t) => {
    const { status, stdout } = await runScamp(`hil --sim --fault ${fault}`);
    t.equal(status, 1);
    t.match(/^not ok.*/m.exec(stdout)[0], FIRST_FAILED_TESTS[fault] ?? 'a pattern for this fault');
  });
}
