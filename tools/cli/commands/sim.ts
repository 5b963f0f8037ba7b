import { resolve } from 'node:path';
import type { Command } from 'commander';
import { CONDITIONS, FAULTS } from '../../../devices/rig/faults/catalog.ts';
import { assertFileDoesNotExist, writeFileAtomic } from '../../../tree/base/files.ts';
import { printDiagnostic, print, printJson, formatTable } from '../output.ts';
import { PLUGIN_HELP, appendOptionValue, createIntegerParser } from '../program.ts';
import { runServer, waitForAbort } from '../shutdown.ts';

interface Options {
  readonly board?: string;
  readonly plugin?: string[];
  readonly atca?: boolean;
  readonly fault?: string[];
  readonly seed?: number;
  readonly port?: number;
  readonly out?: string;
  readonly overwrite?: boolean;
  readonly json?: boolean;
  readonly listFaults?: boolean;
  readonly explain?: boolean;
}

async function runSim(options: Options, signal: AbortSignal): Promise<void> {
  const { out, board } = options;
  if (out && !options.overwrite) assertFileDoesNotExist(out);
  const [{ startSim }, { stringify }] = await Promise.all([import('../../sim/sim-server.ts'), import('yaml')]);
  const server = await startSim({
    ...options,
    board: board && /[./]/.test(board) ? resolve(board) : board,
    plugins: options.plugin?.map((file) => resolve(file)),
    faults: options.fault,
    onNotice: printDiagnostic,
  });
  try {
    const linkComments = Object.entries(server.links).flatMap(([name, urls]) =>
      urls.slice(1).map((url) => `# ${name} is also served at ${url}\n`),
    );
    const text = `# EMULATED: the boards of a running \`scamp sim\`\n${linkComments.join('')}${stringify(server.rig).replace(/^ {2}"(\d)":/gm, '  $1:')}`;
    if (out) writeFileAtomic(out, text, options);
    if (options.json) printJson({ rig: server.rig, links: server.links });
    else print(text);
    printDiagnostic(
      `The emulated rig is running. Open it with --rig ${out ?? 'FILE, where FILE contains the text above'}; Ctrl-C stops it.`,
    );
    await waitForAbort(signal);
  } finally {
    await server.close();
  }
}

export function defineCommand(command: Command): void {
  command
    .description('Serve the emulated rig on loopback sockets and a pseudo-terminal, and print a rig file for it')
    .option('--board <type>', 'emulate only this board type, map file or module')
    .option('--plugin <file>', PLUGIN_HELP, appendOptionValue)
    .option('--atca', 'emulate an ATCA XPM, served over RSSI')
    .option('--fault <name>', 'inject a fault or a condition; may be repeated', appendOptionValue)
    .option('--seed <n>', 'seed of the emulator', createIntegerParser(0, 2 ** 32 - 1))
    .option(
      '--port <n>',
      'the first of 128 ports, so that clients can reconnect after a restart',
      createIntegerParser(1024, 2 ** 16 - 128),
    )
    .option('--out <file>', 'also write the rig file to this path')
    .option('--overwrite', 'replace an existing output file')
    .option('--json', 'print JSON')
    .option('--list-faults', 'print the name of each fault')
    .option('--explain', 'with --list-faults: describe each fault, and list the conditions too')
    .action((options: Options) => {
      if (!options.listFaults) return runServer((signal) => runSim(options, signal));
      if (options.json) return printJson({ faults: FAULTS, conditions: CONDITIONS });
      return print(
        options.explain
          ? formatTable([...Object.entries(FAULTS), [''], ...Object.entries(CONDITIONS)])
          : Object.keys(FAULTS).join('\n'),
      );
    });
}
