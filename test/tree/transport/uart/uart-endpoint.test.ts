import t from 'tap';
import { UartEndpoint } from '../../../../tree/transport/uart/uart-endpoint.ts';
import { createTestBus } from '../test-board.ts';

const INITIAL_WORD = 0xab;

for (const [name, input, expectedOutput, expectedWord] of [
  ['a read', 'r 4\n', 'r 4 000000AB 0\r', INITIAL_WORD],
  ['a read with a tag', 'R 4 gg\r', 'R 4 gg 000000AB 0\r', INITIAL_WORD],
  ['a write', 'W 4 1f\n', 'W 4 1f  0\r', 0x1f],
  ['a write with a tag', 'w 4 1f gg\n', 'w 4 1f gg  0\r', 0x1f],
  ['a write of 9 digits', 'w 4 123456789\n', 'w 4 123456789  0\r', 0x2345_6789],
  ['a write without data', 'w 4\n7\n', 'w 4\n', INITIAL_WORD],
  ['an opcode alone', 'w\n4 7\n', 'w\n', INITIAL_WORD],
  ['a read of an unmapped address', 'r 200\n', 'r 200 00000000 3\r', INITIAL_WORD],
  ['input without an opcode', 'z 4\n', '', INITIAL_WORD],
] as const) {
  t.test(`${name} has the firmware's output and effect`, async (t) => {
    const bus = createTestBus();
    bus.write(4, Uint32Array.of(INITIAL_WORD));
    t.equal(new UartEndpoint(bus).handleInput(input), expectedOutput);
    t.equal(bus.read(4, 1)[0], expectedWord);
  });
}

t.test('an unresponsive register blocks the port until a reset', async (t) => {
  const endpoint = new UartEndpoint(createTestBus());
  t.equal(endpoint.handleInput('r 300\nr 4\n'), 'r 300 ');
  endpoint.reset();
  t.equal(endpoint.handleInput('r 4\n'), 'r 4 00000000 0\r');
});

t.test('the transmit FIFO holds the replies to 3 contiguous reads, and truncates those to 4', async (t) => {
  const reply = 'r 4 00000000 0\r';
  const sendReads = (count: number) => new UartEndpoint(createTestBus()).handleInput('r 4\n'.repeat(count));
  t.equal(sendReads(3), reply.repeat(3));
  t.equal(sendReads(4), `${reply.repeat(3).trimEnd()}r 4 \r`);
});

t.test('an unexpected error of the bus propagates', async (t) => {
  t.throws(() => new UartEndpoint({}).handleInput('r 4\n'), TypeError);
});
