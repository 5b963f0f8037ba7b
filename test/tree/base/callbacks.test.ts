import t from 'tap';
import { readExposures, tapEvents } from '../../../devices/daq/scripts.ts';
import { open } from '../../../tools/api/open.ts';
import { convertCallbackError, isolateCallback } from '../../../tree/base/callbacks.ts';
import { InputError } from '../../../tree/base/errors.ts';
import { check, command, derived, device, uint, variable } from '../../../tree/model/index.ts';
import { serveTree } from '../../../tree/server/rpc/server.ts';

function throwError() {
  throw new TypeError('a bug');
}
const FAILING_CALLBACKS = { throws: throwError, rejects: async () => throwError() };
const MAP = device(
  'A board',
  {
    Pad: uint(0, 'A register'),
    Computed: derived('Fails', ['Pad'], throwError),
    Loaded: variable('Fails', { type: 'uint', get: FAILING_CALLBACKS.rejects }),
    Work: command('Reports, then writes', ({ report, set }) => {
      report('working');
      return set('Pad', 7);
    }),
  },
  { health: [...Object.values(FAILING_CALLBACKS), () => undefined].map((judge) => check('Check', ['Pad'], judge)) },
);

function captureWarnings(t) {
  const getCalls = t.capture(process, 'emitWarning');
  return () => getCalls().map(({ args: [{ message, cause }] }) => `${message} ${cause.message}`);
}

async function openRoots(t, options) {
  const local = await open({ sim: true, board: MAP, realTime: true, ...options });
  const server = await serveTree(local, { url: '127.0.0.1:0' });
  const remote = await open({ server: server.url });
  t.after(() => Promise.all([remote.close(), server.close(), local.close()]));
  return { local, remote };
}

t.test('the 1st, 10th and 100th failure are reported', async (t) => {
  const getWarnings = captureWarnings(t);
  const callback = isolateCallback('It', throwError);
  for (let count = 0; count < 150; count++) callback();
  t.strictSame(getWarnings(), ['It failed. a bug', 'It failed 10 times. a bug', 'It failed 100 times. a bug']);
});

for (const [failure, callback] of Object.entries(FAILING_CALLBACKS)) {
  for (const location of ['local', 'remote']) {
    t.test(`a ${location} listener that ${failure} does not stop another`, async (t) => {
      const getWarnings = captureWarnings(t);
      const root = (await openRoots(t))[location];
      root.watch(['Pad'], callback, { periodMs: 10 });
      root.node('Pad').subscribe(callback, { periodMs: 10 });
      let pollCount = 0;
      await new Promise((resolve) => root.watch(['Pad'], () => ++pollCount === 3 && resolve(), { periodMs: 10 }));
      t.strictSame(getWarnings().toSorted(), ['A subscriber of Pad failed. a bug', 'A watch listener failed. a bug']);
    });

    t.test(`a ${location} report callback that ${failure} does not stop the command`, async (t) => {
      const getWarnings = captureWarnings(t);
      const root = (await openRoots(t))[location];
      await root.node('Work').exec(undefined, { report: callback });
      t.equal(await root.node('Pad').get(), 7);
      t.strictSame(getWarnings(), ['The report callback of Work failed. a bug']);
    });
  }

  t.test(`a trace callback that ${failure} does not fail the access`, async (t) => {
    const getWarnings = captureWarnings(t);
    const { remote } = await openRoots(t, { trace: callback });
    await remote.node('Pad').set(3);
    t.equal(await remote.node('Pad').get(), 3);
    t.strictSame(getWarnings(), ['The trace callback failed. a bug']);
  });

  t.test(`a tap or an exposure listener that ${failure} does not stop the run`, async (t) => {
    const getWarnings = captureWarnings(t);
    await using root = await open({ sim: true });
    const counts = { taps: 0, exposures: 0 };
    for (const listener of [callback, () => counts.taps++]) await tapEvents(root, listener);
    for (const listener of [callback, () => counts.exposures++]) await readExposures(root, listener);
    await root.RunControl.setAll({ 'Group[0].Rate': '929kHz' });
    await root.RunControl.Step.exec(30_000);
    t.equal(await root.RunControl.Events.get(), 30_000);
    t.ok(counts.taps > 0 && counts.exposures > 0);
    const warnings = getWarnings().filter((text) => !text.includes('times'));
    t.strictSame(warnings.toSorted(), ['An event tap failed. a bug', 'An exposure listener failed. a bug']);
  });
}

t.test('a value whose code fails is stale, and the rest of the read succeeds', async (t) => {
  const { remote } = await openRoots(t);
  t.strictSame(
    (await remote.readAll()).map(({ error }) => error?.message),
    [
      undefined,
      'Computed: Its compute callback threw TypeError: a bug',
      'Loaded: Its get callback threw TypeError: a bug',
    ],
  );
});

t.test('a health check that fails is a finding, and the other checks run', async (t) => {
  const { remote } = await openRoots(t);
  t.strictSame(
    (await remote.health()).map(({ severity, message }) => [severity, message]),
    [
      ['error', 'The health check threw TypeError: a bug'],
      ['error', 'The health check returned a promise; it must be synchronous.'],
      ['ok', ''],
    ],
  );
});

t.test("a callback's ScampError is not converted", async (t) => {
  const error = new InputError('Out of range.');
  t.equal(convertCallbackError('It', error), error);
});

t.test('a thrown value that is not an Error is included in the message', async (t) => {
  t.match(convertCallbackError('It', 'out of range').message, /^It threw .*out of range/);
});
