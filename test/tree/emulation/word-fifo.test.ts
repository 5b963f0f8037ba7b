import t from 'tap';
import { WordFifo, copyWords } from '../../../tree/emulation/word-fifo.ts';

t.test('entry indexes wrap at the capacity', async (t) => {
  const fifo = new WordFifo(2, 4);
  t.strictSame([fifo.push(), fifo.full, fifo.push(), fifo.full], [0, false, 4, true]);
  t.strictSame([fifo.shift(), fifo.push(), fifo.shift(), fifo.shift(), fifo.length], [0, 0, 4, 0, 0]);
});

t.test('copyWords copies exactly count words', async (t) => {
  const target = new Uint32Array(5);
  copyWords(Uint32Array.of(1, 2, 3, 4, 5), 2, target, 1, 2);
  t.strictSame(target, Uint32Array.of(0, 3, 4, 0, 0));
});
