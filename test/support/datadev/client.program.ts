// A user of the PCIe link, in a process that has the mock driver preloaded. The parent calls its methods over IPC.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { wallClock } from '../../../tree/base/clock.ts';
import { toDataView } from '../../../tree/protocol/framing.ts';
import { getFrame } from '../../../tree/transport/link.ts';
import { openPcieLink } from '../../../tree/transport/pcie/pcie-link.ts';

let link;
let stream;

/** A clock that stops while this thread waits in the run queue, so that the host's other load is not counted. */
function readUnqueuedMs() {
  const queuedNs = Number(readFileSync('/proc/thread-self/schedstat', 'latin1').split(' ')[1]);
  return performance.now() - queuedNs / 1e6;
}

const METHODS = {
  async openLink(url, reach, timeoutMs = 10_000) {
    link = await openPcieLink(url, { clock: wallClock, timeoutMs, reach });
  },
  async openStream(channel) {
    stream = await link.openStream(channel);
  },
  closeStream: () => stream.close(),
  closeLink: () => link.close(),
  getCpuSeconds: () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6,
  getLinkError: () => link.status.error?.reason,
  readWord: async (address) => (await link.bus.read(address, 1))[0],

  /** Issues every read at once. */
  readWords: (addresses) => Promise.all(addresses.map((address) => METHODS.readWord(address))),

  async sendFrames(frames) {
    await Promise.all(frames.map((frame) => stream.send(frame)));
  },

  receiveFrames(count) {
    const { promise, resolve } = Promise.withResolvers();
    const frames = [];
    stream.receive((batch) => {
      for (let index = 0; index < batch.count; index++)
        frames.push({ bytes: Buffer.from(getFrame(batch, index)), flags: batch.flags[index] });
      if (frames.length >= count) resolve(frames);
    });
    return promise;
  },

  /** The first word of each frame must count from 0, modulo `period`. */
  checkSequence(count, period) {
    const { promise, resolve } = Promise.withResolvers();
    let receivedCount = 0;
    stream.receive((batch) => {
      const view = toDataView(batch.bytes);
      for (let index = 0; index < batch.count; index++, receivedCount++)
        assert(view.getUint32(batch.offsets[index], true) === receivedCount % period);
      if (receivedCount >= count) resolve(receivedCount);
    });
    return promise;
  },

  /** Calls another method, and returns its duration and the longest gap between ticks of a 1 ms timer. */
  async measureBlocking(method, ...args) {
    const startMs = performance.now();
    let lastMs = readUnqueuedMs();
    let maxGapMs = 0;
    const recordGap = () => {
      const nowMs = readUnqueuedMs();
      maxGapMs = Math.max(maxGapMs, nowMs - lastMs);
      lastMs = nowMs;
    };
    const timer = setInterval(recordGap, 1);
    await METHODS[method](...args);
    clearInterval(timer);
    recordGap();
    return { durationMs: performance.now() - startMs, maxGapMs };
  },
};

async function handleRequest({ id, method, args }) {
  try {
    process.send({ id, result: await METHODS[method](...args) });
  } catch (error) {
    process.send({ id, error: { name: error.name, message: error.message } });
  }
}

process.on('message', (request) => void handleRequest(request));
