// A test file for `scamp hil`. It needs only Node and the scamp package.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { benchFixture } from 'scamp';

const { root, stimulus, check, lacks } = await benchFixture({ after });

await test('there and back leaves the count as it was', { skip: lacks('move') }, async () => {
  const position = root.node('Encoder.App.Fmc.Position');
  const start = await position.get();
  await stimulus.step(500);
  check.measure('travel', (await position.get()) - start, { min: 500, max: 500, units: 'counts' });
  await stimulus.step(-500);
  assert.equal(await position.get(), start);
});
