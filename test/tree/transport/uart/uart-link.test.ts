// The UART link, bus and line, on a mock byte channel that is connected to the emulated firmware.
import t from 'tap';
import { UnavailableError } from '../../../../tree/base/errors.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { UartEndpoint } from '../../../../tree/transport/uart/uart-endpoint.ts';
import { openUartLink } from '../../../../tree/transport/uart/uart-link.ts';
import { createTestBus } from '../test-board.ts';

const TIMEOUT_MS = 100;
const FIRST_RETRY_MS = 50;

async function openLink({ finish = false, initialInput = '' } = {}) {
  const clock = new VirtualClock('manual');
  const registers = createTestBus();
  const endpoint = new UartEndpoint(registers);
  endpoint.handleInput(initialInput);
  const port = {
    sent: [],
    channels: [],
    closeCount: 0,
    openError: undefined,
    respond: (text) => endpoint.handleInput(text),
  };
  const openChannel = async (events) => {
    if (port.openError) throw port.openError;
    port.channels.push(events);
    return {
      send(bytes) {
        port.sent.push(String(bytes));
        events.onData(Buffer.from(port.respond(String(bytes))));
      },
      close: async () => void port.closeCount++,
    };
  };
  const link = await openUartLink(openChannel, { clock, timeoutMs: TIMEOUT_MS, baud: 115_200, finish });
  /** Returns the result or the error of `call`. */
  const runCall = async (call) => {
    const outcome = call.catch((error) => error);
    await clock.advance(10 * TIMEOUT_MS);
    return outcome;
  };
  return { clock, link, bus: link.bus, registers, endpoint, port, runCall };
}

t.test('the line is probed once, and each word is one command', async (t) => {
  const { bus, port, runCall } = await openLink();
  await runCall(bus.write(4, Uint32Array.of(1, 0xff)));
  t.strictSame(await runCall(bus.read(4, 2)), Uint32Array.of(1, 0xff));
  t.strictSame(
    port.sent.map((text) => text.replace(/ [g-x]{3}\n/, '')),
    ['z', 'w 4 1', 'w 8 ff', 'r 4', 'r 8'],
  );
});

t.test('a bus error has an address only if it is not at the first word', async (t) => {
  const { bus, runCall } = await openLink();
  t.match((await runCall(bus.read(0x200, 1))).reason, /register \(DECERR\)/);
  t.match((await runCall(bus.read(0x1fc, 2))).reason, /register at 0x00000200 /);
});

t.test('the last word of an access must be below 2^32', async (t) => {
  const { bus, runCall } = await openLink();
  t.strictSame(await runCall(bus.read(0xffff_fffc, 1)), Uint32Array.of(0));
  t.equal((await runCall(bus.read(0xffff_fffc, 2))).kind, 'input');
});

t.test('a timeout rejects queued calls without sending them', async (t) => {
  const { bus, port, runCall } = await openLink();
  port.respond = () => '';
  const results = await runCall(Promise.allSettled([bus.read(4, 1), bus.read(8, 1)]));
  t.match(results[0].reason.message, /^No reply in 100 ms\. Check/);
  t.match(results[1].reason.message, /^Not sent/);
  t.equal(port.sent.length, 2);
});

t.test('a timeout is ignored only after the last word of a posted write', async (t) => {
  const { bus, port, runCall } = await openLink();
  port.respond = () => '';
  t.equal(await runCall(bus.write(4, Uint32Array.of(1), true)), undefined);
  t.match((await runCall(bus.write(4, Uint32Array.of(1, 2), true))).reason, /may or may not have happened/);
  t.equal((await runCall(bus.write(4, Uint32Array.of(1)))).kind, 'no-reply');
});

t.test('an echo without a reply is reported as an unresponsive register', async (t) => {
  const { bus, runCall } = await openLink();
  t.match((await runCall(bus.read(0x300, 1))).reason, /echoed the command, but sent no reply/);
});

t.test('only a corrupted echo of a write warns of a write to another address', async (t) => {
  const { bus, port, endpoint, runCall } = await openLink();
  port.respond = (text) => endpoint.handleInput(text.replace(' 4', ' 8'));
  t.match((await runCall(bus.write(4, Uint32Array.of(1)))).reason, /^Incomplete reply.*to another address/);
  t.match((await runCall(bus.read(4, 1))).reason, /^Incomplete reply: sent "r 4.*received "r 8[^.]*\. Check/);
});

t.test('a truncated reply to a write has no address warning', async (t) => {
  const { bus, port, endpoint, runCall } = await openLink();
  port.respond = (text) => endpoint.handleInput(text).slice(0, -1);
  t.match((await runCall(bus.write(4, Uint32Array.of(1)))).reason, /^Incomplete reply.*happened\. Check/);
});

t.test('a write that is truncated in its data is completed with the requested word', async (t) => {
  const { bus, port, endpoint, registers, runCall } = await openLink();
  port.respond = (text) => endpoint.handleInput(text.startsWith('w') ? text.slice(0, 6) : text);
  t.equal((await runCall(bus.write(4, Uint32Array.of(0x1234)))).kind, 'no-reply');
  t.equal(registers.read(4, 1)[0], 0x1234);
});

t.test('a truncated read is terminated before the next command', async (t) => {
  const { bus, port, endpoint, runCall } = await openLink();
  port.respond = (text) => endpoint.handleInput(text.startsWith('r 4') ? 'r 4' : text);
  await runCall(bus.read(4, 1));
  t.strictSame(await runCall(bus.read(8, 1)), Uint32Array.of(0));
  t.equal(port.sent[3], 'fffffffc\n');
});

t.test('an unknown partial command is executed only with finish', async (t) => {
  const guarded = await openLink({ initialInput: 'w 4 12 ' });
  t.equal((await guarded.runCall(guarded.bus.read(4, 1))).kind, 'refused');
  t.equal(guarded.registers.read(4, 1)[0], 0);
  const finishing = await openLink({ initialInput: 'w 4 12 ', finish: true });
  t.strictSame(await finishing.runCall(finishing.bus.read(4, 1)), Uint32Array.of(0x12));
});

t.test('a line that is never idle fails after 4 probes', async (t) => {
  const { bus, port, runCall } = await openLink();
  port.respond = () => '#';
  t.match((await runCall(bus.read(4, 1))).reason, /does not become idle/);
  t.strictSame(port.sent, ['z', 'z', 'z', 'z']);
});

t.test('a disconnection rejects pending and new calls, and the channel is reopened', async (t) => {
  const { clock, bus, port, runCall } = await openLink();
  const calls = Promise.allSettled([bus.read(4, 1), bus.read(8, 1)]);
  await clock.advance(1);
  port.channels[0].onLost('unplugged');
  t.strictSame(
    (await calls).map(({ reason }) => reason.message),
    ['unplugged', 'unplugged'],
  );
  t.equal((await runCall(bus.read(4, 1))).reason, 'unplugged');
  t.equal(port.closeCount, 1);
  t.strictSame(await runCall(bus.read(4, 1)), Uint32Array.of(0));
});

t.test('events of a lost channel are ignored', async (t) => {
  const { clock, link, bus, port, runCall } = await openLink();
  port.channels[0].onLost('unplugged');
  await clock.advance(FIRST_RETRY_MS);
  await runCall(bus.read(4, 1));
  port.channels[0].onLost('late');
  port.channels[0].onData(Buffer.from('w 4'));
  t.equal(link.status.error, undefined);
  await runCall(bus.read(4, 1));
  t.equal(port.sent.filter((text) => text === 'z').length, 1);
});

t.test('a failure to reopen becomes the status', async (t) => {
  const { clock, link, port } = await openLink();
  port.openError = new UnavailableError('busy');
  port.channels[0].onLost('unplugged');
  await clock.advance(FIRST_RETRY_MS);
  t.equal(link.status.error?.reason, 'busy');
});

t.test('a write that a disconnection interrupts is not completed after the reconnection', async (t) => {
  const { clock, bus, port, endpoint, registers, runCall } = await openLink();
  await runCall(bus.read(4, 1));
  port.respond = (text) => endpoint.handleInput(text.slice(0, 6));
  const write = bus.write(4, Uint32Array.of(0x1234)).catch((error) => error);
  await clock.advance(1);
  port.channels[0].onLost('unplugged');
  t.equal((await runCall(write)).kind, 'link-lost');
  port.respond = (text) => endpoint.handleInput(text);
  t.equal((await runCall(bus.read(4, 1))).kind, 'refused');
  t.equal(registers.read(4, 1)[0], 0);
});

t.test('a reply that contains only unrelated lines is reported as such', async (t) => {
  const { bus, port, runCall } = await openLink();
  await runCall(bus.read(0, 1));
  port.respond = () => 'boot\r';
  t.match((await runCall(bus.read(0, 1))).reason, /received only other lines/);
});

t.test('two reads without a reply leave a read pending, which is terminated safely', async (t) => {
  const { bus, port, endpoint, runCall } = await openLink();
  await runCall(bus.read(0, 1));
  port.respond = () => '';
  await runCall(bus.read(4, 1));
  await runCall(bus.read(4, 1));
  endpoint.handleInput('r 4');
  port.respond = (text) => endpoint.handleInput(text);
  t.strictSame(await runCall(bus.read(4, 1)), Uint32Array.of(0));
});

t.test('a write and a read without a reply leave an unknown command, which is not terminated', async (t) => {
  const { bus, port, endpoint, runCall } = await openLink();
  await runCall(bus.read(0, 1));
  port.respond = () => '';
  await runCall(bus.write(4, Uint32Array.of(0x12)));
  await runCall(bus.read(4, 1));
  endpoint.handleInput('w 4 1');
  port.respond = (text) => endpoint.handleInput(text);
  port.sent.length = 0;
  t.match((await runCall(bus.read(4, 1))).reason, /finish=true/);
  t.strictSame(port.sent, ['z']);
});
