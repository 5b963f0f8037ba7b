import t from 'tap';
import { serveTcpStream } from '../../../tree/transport/tcp/tcp-server.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { getMessages, getNames, runSuites } from '../../support/regression.ts';

const STIMULUS = 'export const longestStep = 2 ** 31 - 1, step = () => {}, glitch = step, hold = step;';

/** Runs every suite against a board that accepts all writes and reads 0 at every address. */
async function runOnZeroBoard(t, board, bench = {}) {
  const createFile = createTemporaryDirectory(t);
  process.env.XDG_STATE_HOME = createFile();
  const bus = { maxWords: 1024, depth: 1, read: (_, count) => new Uint32Array(count), write() {} };
  const server = await serveTcpStream({ bus });
  t.after(() => server.close());
  const rig = {
    boards: { Board: { board, link: server.url, exclusive: true } },
    bench: { timing: 'stand-alone', stimulus: createFile('stimulus.mjs', STIMULUS), ...bench },
  };
  return runSuites({ rig }, { destructive: true });
}

const withoutBoardName = (names) => names.map((name) => name.replace(/^Board[^:]*: /, ''));

const BOARD_FAILURES = [
  'it has the expected firmware image and version',
  'the FPGA is not overheating',
  'every register answers',
  'registers have their reset values',
  'no bit is stuck (walking ones and zeros)',
  'a write leaves its neighbours undisturbed',
  'no address is an alias of another',
];
const PGP_FAILURES = ['each PGP link in use is up', 'no PGP link flaps', 'no PGP cell or frame errors are counted'];

t.test('an encoder that reads only zeros fails every test that applies, except that it responds', async (t) => {
  const report = await runOnZeroBoard(t, 'encoder-kcu105', { firmware: { Board: 0 } });
  t.strictSame(getNames(report, 'passed'), ['Board: the board answers over its PGP link']);
  t.strictSame(withoutBoardName(getNames(report, 'failed')), [
    ...BOARD_FAILURES,
    'strobes read 0',
    ...PGP_FAILURES,
    'the timing link is locked',
    'the timing link does not flap',
    'no timing CRC or code errors are counted',
    'timing frames come at 929 kHz',
    'the read head raises no alarm',
    'it counts up when the axis moves up, so A and B are not swapped',
    'no counts are lost',
    ...['E', 'P', 'Q'].flatMap((pin) => [`input ${pin} is wired to ${pin} alone, not swapped`, `${pin} latches`]),
    'PositionReset zeroes the count',
    'the position wraps at the end of its range',
    'the error count saturates at 255, and CntRst clears it',
    'Polarity inverts every input',
    'no triggers are missed',
    'Triggers: no link is stuck in dead time',
    'timestamps rise with the pulse id, and none repeats',
    'no frames are lost or damaged',
    ...['1kHz', '10kHz', '71kHz', '929kHz'].map((rate) => `Triggers: the ${rate} rate has its divisor`),
    'Run: a whole run is recorded, and reads back',
  ]);
  t.match(getMessages(report, 'failed')['Board: the FPGA is not overheating'], /-40 to 85 degC; received -273.8/);
  t.match(getMessages(report, 'skipped')['Board.App.Fmc: LatchClear clears the P latch'], /did not set Platch/);
});

t.test('a card that reads only zeros is not taken for one with no link in use', async (t) => {
  const report = await runOnZeroBoard(t, 'kcu1500-pgp4');
  t.strictSame(withoutBoardName(getNames(report, 'failed')), [...BOARD_FAILURES, ...PGP_FAILURES]);
  const unusedCard = await runSuites(
    { rig: { boards: { Card: { board: 'kcu1500-pgp4', link: 'sim:' } }, bench: { absent: ['Card.Lane[0]'] } } },
    { suites: ['links'] },
  );
  t.strictSame(Object.values(getMessages(unusedCard, 'skipped')), Array(3).fill('no PGP link is in use'));
});

for (const board of ['kcu1500-tdet', 'xpm']) {
  t.test(`a ${board} that reads only zeros passes only the test that it responds`, async (t) => {
    t.strictSame(getNames(await runOnZeroBoard(t, board), 'passed'), ['Board: the board answers']);
  });
}
