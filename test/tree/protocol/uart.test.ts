import t from 'tap';
import { getSafeTerminator, parseReply } from '../../../tree/protocol/uart.ts';

const WRITE = { address: 4, word: 0x12, tag: 'ggg' };
const REDIRECTED_READ = 'fffffffc\n';

for (const [sent, line, expected] of [
  ['r 4 ggg', '#r 4 ggg 000000AB 2', { code: 2, word: 0xab }],
  ['w 4 1 ggg', 'w 4 1 ggg  0', { code: 0, word: 0 }],
  ['r 4 ggg', 'wr 4 ggg 000000AB 0', undefined],
  ['r 4 ggg', 'r 8 ggg 000000AB 0', undefined],
  ['r 4 ggg', 'r 4 ggg 00000AB 0', undefined],
  ['r 4 ggg', 'r 4 ggg  0', undefined],
] as const) {
  t.test(`"${line}" is ${expected ? 'a' : 'not a'} reply to "${sent}"`, async (t) =>
    t.strictSame(parseReply(sent, line), expected),
  );
}

for (const [pendingCommands, echo, expected] of [
  ['unknown', 'r 4z', undefined],
  ['reads', 'r 4z', REDIRECTED_READ],
  ['reads', 'w 4z', undefined],
  ['none', 'R 4z', REDIRECTED_READ],
  ['none', 'w 4z', '\n'],
  ['none', 'w 4 1z', undefined],
  [WRITE, 'w 4 1zz', '00000012\n'],
  [WRITE, 'w 8 1z', undefined],
] as const) {
  t.test(
    `with ${JSON.stringify(pendingCommands)} pending, the terminator of "${echo}" is ${JSON.stringify(expected)}`,
    async (t) => {
      t.equal(getSafeTerminator(pendingCommands, echo), expected);
    },
  );
}
