import { EventEmitter } from 'node:events';
import t from 'tap';
import {
  createProgressReporter,
  formatTable,
  onOutputError,
  printDiagnostic,
  printJson,
  convertReadingToJson,
  watchOutputErrors,
} from '../../../tools/cli/output.ts';
import { captureOutput } from '../../support/in-process-cli.ts';

const CLEAR_LINE = '\r\x1b[K';

/** Reports each `[timeMs, text, kind]`, and returns the standard error. */
async function reportAll(t, isTTY, reports) {
  let nowMs = 0;
  t.intercept(process.stderr, 'isTTY', { value: isTTY });
  t.intercept(process.stderr, 'columns', { value: 6 });
  const { stderr } = await captureOutput(() => {
    performance.now = () => nowMs;
    const { report, end } = createProgressReporter();
    for (const [timeMs, text, kind] of reports) {
      nowMs = timeMs;
      report(text, kind);
    }
    end();
    delete performance.now;
  });
  return stderr;
}

async function failStream(properties, code) {
  const stream = Object.assign(new EventEmitter(), properties);
  let notificationCount = 0;
  onOutputError(() => notificationCount++);
  const { stderr } = await captureOutput(() => {
    watchOutputErrors(stream);
    for (let index = 0; index < 2; index++) stream.emit('error', Object.assign(new Error(code), { code }));
  });
  const status = process.exitCode ?? 0;
  process.exitCode = 0;
  return { status, notificationCount, isReported: stderr.startsWith('Cannot write to standard output') };
}

t.test('table columns are aligned, with no trailing spaces', async (t) => {
  t.equal(
    formatTable([
      ['a', 'long'],
      ['wide', ''],
    ]),
    'a     long\nwide',
  );
});

t.test('a diagnostic keeps its line breaks, and has no other control character', async (t) => {
  t.match((await captureOutput(() => printDiagnostic('a\n\x1b[2J'))).stderr, /^a\n[ -~]+\[2J\n$/);
});

t.test('a bigint above 2^53 is printed as a JSON string', async (t) => {
  t.equal(
    (await captureOutput(() => printJson({ wide: 2n ** 60n, text: 'a' }))).stdout,
    '{"wide":"1152921504606846976","text":"a"}\n',
  );
});

t.test('the JSON of a stale reading has no value', async (t) => {
  t.strictSame(convertReadingToJson({ value: 1, display: '1' }), { value: 1, display: '1' });
  t.strictSame(convertReadingToJson({ value: 1, display: '1', error: new Error('Timeout') }), { error: 'Timeout' });
});

t.test('a log has one progress line in 5 s, and every other report', async (t) => {
  const reports = [
    [4999, 'a', 'progress'],
    [5000, 'b', 'progress'],
    [5001, 'c', 'progress'],
    [5002, 'd'],
  ];
  t.equal(await reportAll(t, false, reports), 'b\nd\n');
});

t.test('on a terminal, progress is truncated and overwritten', async (t) => {
  const reports = [
    [99, 'a', 'progress'],
    [100, '0123456789', 'progress'],
    [101, 'done'],
  ];
  t.equal(await reportAll(t, true, reports), `${CLEAR_LINE}01234${CLEAR_LINE}done\n${CLEAR_LINE}`);
});

for (const [properties, code, status, isReported] of [
  [{ fd: 1 }, 'EPIPE', 0, false],
  [{ fd: 1 }, 'ECONNRESET', 0, false],
  [{ fd: 1, isTTY: true }, 'EIO', 0, false],
  [{ fd: 1 }, 'EIO', 1, true],
  [{ fd: 1, isTTY: true }, 'ENOSPC', 1, true],
  [{ fd: 2 }, 'ENOSPC', 1, false],
]) {
  t.test(`${code} on ${JSON.stringify(properties)} notifies once, with exit status ${status}`, async (t) => {
    t.strictSame(await failStream(properties, code), { status, notificationCount: 1, isReported });
  });
}
