// Redirects reads of /sys and /dev/serial to a temporary directory.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { replaceBuiltin } from '../../support/replace-builtin.ts';

/** `entries` maps each absolute path to its text, or to the `target` of a symbolic link. Returns the root directory. */
export function mockSysfs(t, entries: Record<string, string | { target: string }>): string {
  const root = fs.realpathSync(createTemporaryDirectory(t)());
  for (const [path, entry] of Object.entries(entries)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    if (typeof entry === 'string') fs.writeFileSync(join(root, path), `${entry}\n`);
    else fs.symlinkSync(join(root, entry.target), join(root, path));
  }
  const redirectCall =
    (call) =>
    (path, ...options) =>
      call(/^\/(sys|dev\/serial)\//.test(String(path)) ? join(root, path) : path, ...options);
  t.capture(fs.realpathSync, 'native', redirectCall(fs.realpathSync.native));
  for (const name of ['opendirSync', 'readFileSync']) replaceBuiltin(t, fs, name, redirectCall(fs[name]));
  return root;
}
