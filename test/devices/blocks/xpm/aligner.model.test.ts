import t from 'tap';
import { Aligner } from '../../../../devices/blocks/xpm/aligner.model.ts';
import { GroupBurst } from '../../../../devices/blocks/xpm/burst.model.ts';
import { HEADER_WORDS } from '../../../../devices/timing/event-header.ts';
import { ACCEPT_INFO } from '../../../support/block-models.ts';

const FIRST_PULSE = 1_000_000;

/** `words` lists a group and a pulse offset from FIRST_PULSE for each stored accept. */
function createAligner(words: number[][]) {
  const aligner = new Aligner({ pulseIdBase: 0, secondsBase: 0 }, FIRST_PULSE);
  for (const [group, offset] of words) aligner.storeWord(group, FIRST_PULSE + offset, ACCEPT_INFO, 0);
  return aligner;
}

function forwardPulses(aligner: Aligner, endOffset: number) {
  const pulses: number[][] = [];
  const receiveAlignedPulse = ({ pulse, accepting }) => pulses.push([pulse - FIRST_PULSE, accepting]);
  aligner.forwardPulses(FIRST_PULSE + endOffset, [{ receiveAlignedPulse }]);
  return pulses;
}

t.test('the words of one pulse are forwarded together, in pulse order and excluding end', async (t) => {
  const aligner = createAligner([
    [0, 2],
    [0, 3],
    [1, 0],
    [1, 2],
  ]);
  t.strictSame(forwardPulses(aligner, 3), [
    [0, 0b10],
    [2, 0b11],
  ]);
  t.strictSame(forwardPulses(aligner, 4), [[3, 0b01]]);
});

t.test('a word for a pulse that was already forwarded is dropped', async (t) => {
  t.strictSame(forwardPulses(createAligner([[0, -1]]), 2048), []);
});

t.test('countBufferedWords counts the words of one group, in any arrival order', async (t) => {
  const aligner = createAligner([
    [0, 0],
    [0, 5],
    [1, 2],
  ]);
  t.strictSame(
    [0, 1, 2].map((group) => aligner.countBufferedWords(group)),
    [2, 1, 0],
  );
});

t.test("forwardBurst writes a header for each group's accepts before end", async (t) => {
  const bursts = [new GroupBurst(), new GroupBurst()];
  createAligner([
    [1, 0],
    [0, 1],
    [1, 1],
    [0, 2],
  ]).forwardBurst(FIRST_PULSE + 2, bursts);
  t.strictSame(
    bursts.map(({ aligned }) => aligned),
    [1, 2],
  );
  t.equal(bursts[1].headers[HEADER_WORDS], FIRST_PULSE + 1);
});
