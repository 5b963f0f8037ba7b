// soak URL OPERATIONS card|srp: runs seeded operations against a model of the board's valid values. Exits with 1 on an
// invalid value.
import assert from 'node:assert/strict';
import { BusError, ScampError, open } from 'scamp';
import { SEED, createRandomIntegers } from '../../support/seeded.ts';
import { WORDS, testBoard } from './test-board.ts';

const [link, count, reach] = process.argv.slice(2);
const root = await open({ board: { type: 'test', rootName: 'Root', reach, map: testBoard }, link, timeoutMs: 40 });
const random = createRandomIntegers(SEED);
/** After a write with no reply, a word may hold the old value or the new. */
const validValues = Array.from({ length: WORDS }, () => [0]);
const fired = { min: 0, max: 0 };
let failures = 0;

function assertWordValue(index, value) {
  assert(validValues[index].includes(value), `word ${index} is ${value}, not one of ${validValues[index]}`);
}

const OPERATIONS = [
  async (index) => assertWordValue(index, await root.Memory.Word[index].get()),
  async (index) => assertWordValue(index, await root.Memory.Word[index].get()),
  async (index) => {
    const value = random(2 ** 32);
    validValues[index].push(value);
    await root.Memory.Word[index].set(value);
    validValues[index] = [value];
  },
  async () => {
    fired.max++;
    await root.Fire.exec();
    fired.min++;
    const actual = await root.Fired.get();
    assert(actual >= fired.min && actual <= fired.max, `fired ${actual} times, not ${fired.min} to ${fired.max}`);
    fired.min = fired.max = actual;
  },
  async (index) => {
    if (index === 0)
      return (await root.Memory.readAll()).forEach(
        ({ value, error }, wordIndex) => error || assertWordValue(wordIndex, value),
      );
    const error = await root.Hole.get().then(assert.fail, (reason) => reason);
    if (!(error instanceof BusError)) throw error;
  },
];

function measureHeapBytes() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

let heapAtHalf;
for (let done = 0; done < count; done++) {
  if (done === count / 2) heapAtHalf = measureHeapBytes();
  await OPERATIONS[random(OPERATIONS.length)](random(WORDS)).catch(async (error) => {
    if (!(error instanceof ScampError)) throw error;
    failures++;
    // While the link is down, operations fail immediately; the delay leaves some for after the reconnection.
    await root.tree.clock.sleep(5);
  });
}
console.log(JSON.stringify({ failures, fired: fired.min, heapGrowth: measureHeapBytes() - heapAtHalf }));
await root.close();
