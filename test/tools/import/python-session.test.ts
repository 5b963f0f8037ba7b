import { chmodSync } from 'node:fs';
import t from 'tap';
import { PythonSession } from '../../../tools/import/python-session.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

/** Starts a session whose Python is the shell script `script`. */
function startSession(t, script, options) {
  const file = createTemporaryDirectory(t)('python', `#!/bin/sh\n${script}\n`);
  chmodSync(file, 0o755);
  return new PythonSession(file, options);
}
const sendBuild = (session) => session.sendRequest('build', { className: 'Top' });
/** The subprocess keeps the pipes open, so the session ends only if the whole process group is killed. */
const HANGING_SCRIPT = 'sleep 600 & wait';

t.test('concurrent requests receive their replies in order', async (t) => {
  await using session = startSession(t, 'while read -r line; do echo "{\\"result\\": $line}" >&3; done');
  t.strictSame(await Promise.all(['A', 'B'].map((path) => session.sendRequest('probe', { path }))), [
    { op: 'probe', path: 'A' },
    { op: 'probe', path: 'B' },
  ]);
});

t.test("an exception has its type and the innermost line of the user's code", async (t) => {
  const frames = [
    ['board.py', 3],
    ['core.py', 12],
    ['/lib/pyrogue/_Node.py', 9],
  ];
  const reply = JSON.stringify({ error: 'ValueError: bad', exception: 'ValueError', frames });
  await using session = startSession(t, `read -r line; echo '${reply}' >&3`);
  await t.rejects(sendBuild(session), { message: 'core.py:12: ValueError: bad', exception: 'ValueError' });
});

t.test('a missing Python, a missing pyrogue and a crash are different errors', async (t) => {
  await using missing = new PythonSession('/nonexistent/python');
  await t.rejects(sendBuild(missing), /Cannot run Python as "\/nonexistent\/python" \(ENOENT\).*--python/);
  await using withoutPyrogue = startSession(t, 'echo "No module named pyrogue" >&2; exit 3');
  await t.rejects(sendBuild(withoutPyrogue), /cannot import pyrogue.*\nNo module named pyrogue$/);
  await using crashing = startSession(t, 'exit 9');
  await t.rejects(sendBuild(crashing), /^Python exited during the import, with status 9\.$/);
});

t.test('a request with no reply times out', async (t) => {
  await using session = startSession(t, HANGING_SCRIPT, { timeoutMs: 20 });
  await t.rejects(sendBuild(session), /The constructor of Top did not return in 0.02 s.*--timeout/);
});

t.test('an abort rejects the pending request with its reason', async (t) => {
  const controller = new AbortController();
  await using session = startSession(t, HANGING_SCRIPT, { signal: controller.signal });
  const reply = sendBuild(session);
  controller.abort(new Error('Interrupted'));
  await t.rejects(reply, /^Interrupted$/);
});
