// Lets `npm start` and `npm test` work on a fresh clone, and after a pull that changed the lock file.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modifiedMs = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modifiedMs('node_modules/.package-lock.json') < modifiedMs('package-lock.json')) {
  execFileSync('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], { stdio: ['ignore', 2, 2] });
}
