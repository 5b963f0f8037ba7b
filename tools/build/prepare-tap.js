// tap builds its test class from the plugins in .taprc, once for each install.
import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';

const stamp = 'node_modules/.tap-built';

if (!existsSync(stamp)) {
  execFileSync('node_modules/.bin/tap', ['build'], { stdio: ['ignore', 2, 2] });
  writeFileSync(stamp, '');
}
