import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { withoutTestLoader, getTestProgramArgs } from '../paths.ts';

/** Starts client.program.ts on the host of the mock driver `driver`. */
export function startClient(driver) {
  const child = spawn(...withoutTestLoader(process.execPath, [...getTestProgramArgs('support/datadev/client')]), {
    env: driver.env,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    serialization: 'advanced',
  });
  const exited = once(child, 'exit');
  const calls = [];
  child.on('message', ({ id, result, error }) =>
    error ? calls[id].reject(Object.assign(new Error(), error)) : calls[id].resolve(result),
  );
  child.on('exit', (status, signal) => {
    for (const { reject } of calls) reject(new Error(`The client exited (${status ?? signal}).`));
  });
  return {
    call(method, ...args) {
      const id = calls.push(Promise.withResolvers()) - 1;
      child.send({ id, method, args });
      return calls[id].promise;
    },
    /** Resolves to the exit status, once nothing of the link keeps the client alive. */
    async disconnect() {
      child.disconnect();
      return (await exited)[0];
    },
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

/** A card whose registers are all 0. */
export const BLANK_CARD = { read: (address, count) => new Uint32Array(count), write() {} };

/** Frames of `frameBytes`, whose first words count from 0. */
export const createNumberedFrames = (count, frameBytes) =>
  Array.from({ length: count }, (_, index) => {
    const frame = Buffer.alloc(frameBytes, index);
    frame.writeUInt32LE(index);
    return frame;
  });

/** An SRPv3 destination for reads of one word, whose value is its address. */
export function echoAddress(request) {
  return Buffer.concat([request.subarray(0, 20), request.subarray(8, 12), Buffer.alloc(4)]);
}
