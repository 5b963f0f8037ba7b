import { appendFileSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import packageFile from '../../../package.json' with { type: 'json' };
import { InputError } from '../../../tree/base/errors.ts';
import { formatSystemError } from '../../../tree/base/files.ts';
import { escapeControlCharacters } from '../../../tree/base/text.ts';
import type { Node } from '../../../tree/model/index.ts';
import { AccessPolicy } from '../../../tree/server/rpc/access-policy.ts';
import { readKey } from '../../../tree/server/rpc/keys.ts';
import { DEFAULT_SERVER } from '../../../tree/server/rpc/messages.ts';
import { serveTree } from '../../../tree/server/rpc/server.ts';
import type { WriteEntry } from '../../../tree/server/rpc/write-log.ts';
import { persistSettings } from '../../service/persistent-settings.ts';
import { getSettingsDirectory } from '../../service/server-identity.ts';
import { printDiagnostic, print, printJson } from '../output.ts';
import { parseAddressOption, appendOptionValue } from '../program.ts';
import { runServer, waitForAbort } from '../shutdown.ts';
import { type Target, printBoardWarnings, runWithTarget, addTargetOptions } from '../target.ts';

interface Options extends Target {
  readonly listen: string;
  readonly allowRead?: string[];
  readonly allowWrite?: string[];
  readonly allowReadGroup?: string[];
  readonly allowWriteGroup?: string[];
  readonly log?: string;
  readonly metrics?: { host: string; port: number };
  readonly metric?: string[];
  readonly epics?: string;
  readonly epicsPath?: string[];
  readonly epicsWrite?: string[];
  readonly rogue?: number;
  readonly rogueWrite?: string[];
}

function parsePortOption(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a port number. The server listens only on loopback.');
}

function createWriteLogger(file: string | undefined): (entry: WriteEntry) => void {
  const appendToLog = (text: string): void => {
    try {
      if (file) appendFileSync(file, text);
    } catch (error) {
      throw new InputError(`Cannot write the log ${escapeControlCharacters(file!)}: ${formatSystemError(error)}.`);
    }
  };
  appendToLog('');
  return (entry) => {
    printDiagnostic(
      escapeControlCharacters(
        `${entry.time} ${entry.who}: ${entry.op} ${entry.what.slice(0, 1000)}${entry.error ? ` FAILED: ${entry.error}` : ''}`,
      ),
    );
    appendToLog(`${JSON.stringify(entry)}\n`);
  };
}

function createAccessPolicy(options: Options): Promise<AccessPolicy> {
  const { allowReadGroup: readGroups, allowWriteGroup: writeGroups, readOnly } = options;
  if (
    options.key &&
    (readGroups || writeGroups) &&
    !options.metrics &&
    options.epics === undefined &&
    options.rogue === undefined
  ) {
    throw new InputError(
      'With --key, keys admit the clients of --listen, and Unix groups apply only to --metrics, --epics and --rogue. Use --allow-read or --allow-write.',
    );
  }
  const onRejected = (user: string): void =>
    printDiagnostic(
      `${new Date().toISOString()} Rejected ${user}. --allow-read-group or --allow-write-group admits a Unix group.`,
    );
  return AccessPolicy.create({ readGroups, writeGroups, readOnly, onRejected });
}

async function runServices(root: Node, options: Options, signal: AbortSignal): Promise<void> {
  const { listen: url, key, allowRead = [], allowWrite = [], metrics, epics, rogue, readOnly } = options;
  if (options.rogueWrite && rogue === undefined) throw new InputError('--rogue-write requires --rogue.');
  const readers = allowRead.map((file) => readKey(file, 'public'));
  const writers = allowWrite.map((file) => readKey(file, 'public'));
  const { authenticate } = await createAccessPolicy(options);
  const log = createWriteLogger(options.log);
  using persistence = new DisposableStack();
  persistence.defer(await persistSettings(root, options, printDiagnostic));
  const server = await serveTree(root, {
    url,
    key: key ? readKey(key, 'secret') : undefined,
    readers,
    writers,
    authenticate,
    readOnly,
    log,
  });
  const services: Record<string, { url: string; close(): Promise<void> }> = { server };
  try {
    if (metrics)
      services.metrics = await (
        await import('../../../tree/server/metrics/metrics.ts')
      ).serveMetrics(root, root.select(options.metric ?? []), metrics, server.getClientCount, authenticate);
    if (epics !== undefined) {
      const { serveEpics } = await import('../../../tree/server/channel-access/tree-server.ts');
      services.epics = await serveEpics(root, {
        prefix: epics,
        paths: options.epicsPath,
        writable: options.epicsWrite,
        authenticate,
        log,
      });
    }
    if (rogue !== undefined) {
      const { serveRogue } = await import('../../../tree/server/rogue/server/server.ts');
      const { version } = packageFile;
      services.rogue = await serveRogue(root, {
        port: rogue,
        writable: options.rogueWrite,
        authenticate,
        log,
        version,
        stateDirectory: getSettingsDirectory(),
        report: (message) => printDiagnostic(escapeControlCharacters(message)),
      });
    }
    await printBoardWarnings([root]);
    if (options.json)
      printJson(Object.fromEntries(Object.entries(services).map(([name, service]) => [name, service.url])));
    else
      print(
        Object.values(services)
          .map((service) => service.url)
          .join('\n'),
      );
    printDiagnostic(`Serving. Attach with --server ${server.url}; Ctrl-C stops it.`);
    await waitForAbort(signal);
  } finally {
    await Promise.all(Object.values(services).map((service) => service.close()));
  }
}

export function defineCommand(command: Command): void {
  addTargetOptions(command)
    .description('Share the tree with devGui, the command line, scripts, Prometheus, EPICS and Rogue clients')
    .option(
      '--listen <url>',
      'listen address; a non-loopback address requires --key, and port 0 selects a free port',
      DEFAULT_SERVER,
    )
    .option(
      '--allow-read-group <group>',
      'a Unix group that may read (default: only the current user); may be repeated',
      appendOptionValue,
    )
    .option('--allow-write-group <group>', 'a Unix group that may also write; may be repeated', appendOptionValue)
    .option('--allow-read <file>', 'public key file of a client that may read; may be repeated', appendOptionValue)
    .option(
      '--allow-write <file>',
      'public key file of a client that may also write; may be repeated',
      appendOptionValue,
    )
    .option('--log <file>', 'also append each write and its client to this file')
    .option('--metrics <[host:]port>', 'serve health checks as Prometheus metrics', parseAddressOption)
    .option('--metric <path>', 'also export these values as metrics; may be repeated', appendOptionValue)
    .option('--epics <prefix>', 'serve the values as PVs named PREFIX:App:Fmc:Position')
    .option('--epics-path <path>', 'serve only these paths over EPICS; may be repeated', appendOptionValue)
    .option('--epics-write <path>', 'allow EPICS clients to write these paths; may be repeated', appendOptionValue)
    .option('--rogue <port>', "serve Rogue's clients and PyDM on this loopback port and the next two", parsePortOption)
    .option(
      '--rogue-write <path>',
      "allow Rogue's clients to write or run these paths; may be repeated",
      appendOptionValue,
    )
    .action((options: Options) =>
      runServer((signal) =>
        runWithTarget(options, (root) => runServices(root, options, signal), { realTime: true, keepGoing: true }),
      ),
    );
}
