// A stimulus for `scamp hil`: a pulse generator on a serial port, wired to the encoder's inputs.
// It takes a command a line (STEP -8, GLITCH 2, HOLD E 1), and answers OK when the pins have settled.
import { once } from 'node:events';
import { ReadlineParser, SerialPort } from 'serialport';

let port;
let replies;

async function ask(command) {
  port.write(`${command}\n`);
  const [reply] = await once(replies, 'data', { signal: AbortSignal.timeout(5000) });
  if (reply.trim() !== 'OK') throw new Error(`The generator answered ${command} with ${reply}`);
}

export async function open() {
  port = new SerialPort({ path: process.env.STIMULUS_PORT ?? '/dev/ttyACM0', baudRate: 115_200 });
  replies = port.pipe(new ReadlineParser());
  await once(port, 'open');
}

export const step = (counts) => ask(`STEP ${counts}`);
export const glitch = (times) => ask(`GLITCH ${times}`);
export const hold = (pin, active) => ask(`HOLD ${pin} ${Number(active)}`);
export const close = () => new Promise((resolve) => port.close(resolve));
