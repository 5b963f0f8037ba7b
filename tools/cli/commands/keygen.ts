import { basename } from 'node:path';
import type { Command } from 'commander';
import { assertFileDoesNotExist, writeFileAtomic } from '../../../tree/base/files.ts';
import { generateKey } from '../../../tree/server/rpc/keys.ts';
import { printDiagnostic } from '../output.ts';

export function defineCommand(command: Command): void {
  command
    .description('Generate a secret key NAME.key and a public key NAME.pub, for a server or a client')
    .argument('<name>', 'the key name, which appears in the write log')
    .option('--overwrite', 'replace existing key files')
    .action(async (name: string, options: { overwrite?: boolean }) => {
      if (!options.overwrite) assertFileDoesNotExist(`${name}.pub`);
      const { secretKey, ...publicFields } = await generateKey(basename(name));
      writeFileAtomic(`${name}.key`, `${JSON.stringify({ ...publicFields, secretKey })}\n`, {
        ...options,
        mode: 0o600,
      });
      writeFileAtomic(`${name}.pub`, `${JSON.stringify(publicFields)}\n`, options);
      printDiagnostic(`Created ${name}.key and ${name}.pub`);
    });
}
