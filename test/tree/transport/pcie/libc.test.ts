import { constants } from 'node:os';
import t from 'tap';
import { loadLibc } from '../../../../tree/transport/pcie/libc.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

t.test('an asynchronous call resolves to its result, or to the negated errno', async (t) => {
  const libc = await loadLibc();
  const createPath = createTemporaryDirectory(t);
  t.equal(await libc.openAsync(createPath('missing'), 0), -constants.errno.ENOENT);
  t.equal(await libc.closeAsync(await libc.openAsync(createPath('file', ''), 0)), 0);
});

for (const [property, value] of [
  ['platform', 'darwin'],
  ['arch', 'arm'],
]) {
  t.test(`the ${property} ${value} is unsupported`, async (t) => {
    // The query gives a module instance that has not cached the bindings.
    const module = await import(`../../../../tree/transport/pcie/libc.ts?${crypto.randomUUID()}`);
    t.intercept(process, property, { value });
    await t.rejects(module.loadLibc(), /requires 64-bit Linux/);
  });
}
