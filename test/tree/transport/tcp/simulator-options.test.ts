import * as fc from 'fast-check';
import t from 'tap';
import { parseSimulatorOptions } from '../../../../tree/transport/tcp/simulator-options.ts';

const BRIDGE = 'tcp://127.0.0.1:11000';

for (const url of [BRIDGE, `${BRIDGE}?simulator=false`, 'pcie:/dev/datadev_0?lane=0']) {
  t.test(`${url} is not a simulator`, async (t) => t.equal(parseSimulatorOptions(url), undefined));
}

t.test('the letter case of the option is ignored', async (t) => {
  t.strictSame(parseSimulatorOptions('TCP+MEM://localhost:1?Simulator=True'), {
    timeCounter: undefined,
    drainedChannels: undefined,
  });
});

t.test('any time counter and list of channels is parsed', async (t) => {
  const property = fc.property(fc.uniqueArray(fc.nat(255)), fc.integer({ min: 1 }), (channels, frequencyHz) => {
    const url = `${BRIDGE}?simulator=true&drain=${channels}&timeCounter=A.B[0]&timeCounterHz=${frequencyHz}`;
    t.strictSame(parseSimulatorOptions(url), {
      timeCounter: { path: 'A.B[0]', frequencyHz },
      drainedChannels: channels,
    });
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

for (const [query, message] of [
  ['simulator=maybe', /simulator must be true or false; received "maybe"/],
  ['drain=1', /drain requires simulator=true/],
  ['simulator=true&drain=256', /channels from 0 to 255/],
  ['simulator=true&drain=1,,2', /channels from 0 to 255/],
  ['simulator=true&timeCounter=Ticks', /specified together/],
  ['simulator=true&timeCounter=Ticks&timeCounterHz=0', /must be a positive number/],
]) {
  t.test(`${query} is rejected`, async (t) => t.throws(() => parseSimulatorOptions(`${BRIDGE}?${query}`), message));
}
