// The vectors of docs/slow-update-and-l1.md were derived from the word layouts. The models must reproduce them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { emulateBoards } from '../../../../devices/rig/emulate.ts';
import { composePartitionWord } from '../../../../devices/timing/partition-word.ts';
import { ReadoutGroup } from '../../../../devices/blocks/xpm/readout-group.model.ts';
import { AlignedPulse } from '../../../../devices/blocks/xpm/timing-port.model.ts';
import { loadBoard } from '../../../../tools/api/boards.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { projectDirectory } from '../../../support/paths.ts';

const page = readFileSync(join(projectDirectory, 'docs/slow-update-and-l1.md'), 'utf8');
const findTableRows = (start) =>
  page
    .split('\n')
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    )
    .filter(([first]) => start.test(first));

t.test('ReadoutGroup produces the documented partition words', async (t) => {
  t.plan(7);
  for (const [merges, selected, deadTime, message, word, count] of findTableRows(/^(yes|no)$/)) {
    const group = Object.assign(new ReadoutGroup(), { merges: merges === 'yes', enabled: true, count: 5 });
    group.setSelection({ findNext: (pulse) => (selected === 'yes' ? pulse : Infinity) });
    if (message !== 'none') group.queueMessage(Number(message));
    const info = group.decideBucket(100, Number(deadTime === 'yes'), deadTime === 'yes', false);
    t.strictSame([composePartitionWord(info, group.wordCount), group.count], [Number(word), Number(count)]);
  }
});

t.test('TriggerBufferModel produces the documented header bytes', async (t) => {
  t.plan(5);
  const { rig } = await emulateBoards([await loadBoard('encoder-kcu105', '')], {
    clock: new VirtualClock(),
    seed: 1,
    faults: [],
  });
  const buffer = Object.assign(rig.encoder.buffer, { isEnabled: true });
  const infos = { accept: 0x970b, merged: 0x1_970b, plain: 0x0a0a };
  for (const [first, second, ...bytes] of findTableRows(/^(accept|merged|plain)$/)) {
    const pulse = new AlignedPulse();
    pulse.infos.set([infos[first], infos[second] ?? 0]);
    pulse.classifyWords(second === 'idle' ? 1 : 3);
    buffer.receiveAlignedPulse(pulse);
    const header = new Uint8Array(buffer.headers.words.buffer, 4 * buffer.headers.shift());
    t.strictSame([header[7], header[16], header[17]], bytes.map(Number));
  }
});
