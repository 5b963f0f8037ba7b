import type { Command } from 'commander';
import { InputError } from '../../../tree/base/errors.ts';
import { NO_PULSE_ID } from '../../../tree/base/pulse-time.ts';
import { formatHexWord, quoteString } from '../../../tree/base/text.ts';
import type { Node } from '../../../tree/model/index.ts';
import { toJsonValue } from '../../../tree/model/value.ts';
import { type Blob, getGroupId, getSignalId } from '../../../tree/protocol/fcom.ts';
import { printDiagnostic, print, printJson, convertReadingToJson, formatTable, formatWithUnits } from '../output.ts';
import { appendOptionValue, createDurationParser, createIntegerParser } from '../program.ts';
import { runInterruptibleOperation, waitForAbort } from '../shutdown.ts';
import { type Target, printBoardWarnings, runWithTarget, addTargetOptions } from '../target.ts';

interface Limits {
  readonly count?: number;
  readonly seconds?: number;
}

/**
 * Calls `start`, and resolves when `signal` aborts, `seconds` have elapsed or `countItem` has been called `count` times.
 * `countItem` returns false for an item that exceeds `count`.
 */
async function runUntilLimit(
  { count = Infinity, seconds }: Limits,
  signal: AbortSignal,
  start: (countItem: () => boolean) => unknown,
): Promise<void> {
  const limit = Promise.withResolvers<void>();
  let itemCount = 0;
  const countItem = (): boolean => {
    itemCount++;
    if (itemCount === count) limit.resolve();
    return itemCount <= count;
  };
  const aborted = waitForAbort(signal);
  await Promise.race([start(countItem), limit.promise, aborted]);
  const timer = seconds ? setTimeout(limit.resolve, 1000 * seconds) : undefined;
  await Promise.race([limit.promise, aborted]);
  clearTimeout(timer);
}

async function sendFeedback(
  file: string,
  options: Target & Limits & { serve?: string },
  signal: AbortSignal,
): Promise<void> {
  const settings = (await import('../../../devices/feedback/settings.ts')).loadSettings(file);
  const application = new (await import('../../../devices/feedback/application.ts')).Application(settings);
  const hasTarget = options.board ?? options.rig ?? options.sim;
  if (options.server)
    throw new InputError('feedback send does not accept --server. To read from a server, list it in a rig file.');
  const runSender = async (root: Node): Promise<void> => {
    await printBoardWarnings([root]);
    if (settings.pulses === 'emulator' || settings.devices.some(({ source }) => source === 'emulate'))
      printDiagnostic('EMULATED: pulses or values are synthetic.');
    const server = options.serve
      ? await (await import('../../../tree/server/rpc/server.ts')).serveTree(root, { url: options.serve })
      : undefined;
    await runUntilLimit(options, signal, async (countItem) => {
      application.onSent = countItem;
      await application.start(root);
      printDiagnostic(
        `Sending ${settings.devices.length} devices${server ? `, with the counts at ${server.url}` : ''}. Ctrl-C stops it.`,
      );
    }).finally(() => Promise.all([application.close(), server?.close()]));
    const readings = (await root.node('Feedback').readAll()).filter(({ node }) => !node.info.hidden);
    if (options.json)
      printJson(Object.fromEntries(readings.map((reading) => [reading.node.path, convertReadingToJson(reading)])));
    else print(formatTable(readings.map((reading) => [reading.node.path, formatWithUnits(reading)])));
  };
  await runWithTarget(options, runSender, {
    realTime: true,
    devices: { Feedback: application.nodes },
    ...(!hasTarget && { rig: settings.rig ?? { boards: {} } }),
  });
}

function formatBlob(blob: Blob, json: boolean | undefined): string {
  const { version, id, res3, tsHi, tsLo, status, type, values } = blob;
  if (json)
    return JSON.stringify({
      version,
      id: formatHexWord(id),
      gid: getGroupId(id),
      sid: getSignalId(id),
      res3,
      tsHi,
      tsLo,
      status,
      type,
      values: toJsonValue(values),
    });
  const pulse = (tsLo & NO_PULSE_ID) === NO_PULSE_ID ? 'none' : String(tsLo & NO_PULSE_ID);
  const roundedValues = values.map((value) => (type === 'float' ? Number(value.toPrecision(7)) : value));
  return `${formatHexWord(id)}  pulse ${pulse.padStart(6)}  status 0x${status.toString(16).padEnd(4)}  ${roundedValues.join(' ')}`;
}

async function listenForBlobs(
  options: Limits & { bind: string; id?: string[]; interface?: string; json?: boolean },
  signal: AbortSignal,
): Promise<void> {
  const [{ FcomReceiver }, { fcomIdOf }] = await Promise.all([
    import('../../../devices/feedback/fcom-receiver.ts'),
    import('../../../devices/feedback/fcom-names.ts'),
  ]);
  const ids = (options.id ?? []).map((text) => {
    const id = /^(0x[\da-f]+|\d+)$/i.test(text) ? Number(text) : fcomIdOf(text);
    if (id === undefined)
      throw new InputError(`${quoteString(text)} is neither an FCOM id nor the name of a detector.`);
    return id;
  });
  if (/^2(2[4-9]|3\d)\./.test(options.bind) && ids.length === 0)
    throw new InputError(`--id is required when --bind is a multicast prefix; received ${quoteString(options.bind)}.`);
  const receiver = await FcomReceiver.open(options);
  try {
    for (const id of ids) receiver.subscribe(id);
    printDiagnostic(`Listening on ${options.bind.split(':')[0]}:${receiver.port}`);
    await runUntilLimit(options, signal, (countItem) =>
      receiver.listeners.add(
        (blob) => (ids.length === 0 || ids.includes(blob.id)) && countItem() && print(formatBlob(blob, options.json)),
      ),
    );
  } finally {
    await receiver.close();
  }
  const { datagrams, blobs, dropped } = receiver.counts;
  printDiagnostic(`${datagrams} datagrams, ${blobs} blobs; ${dropped} datagrams were malformed, and dropped.`);
}

export function defineCommand(command: Command): void {
  const addLimitOptions = (subcommand: Command, itemName: string): Command =>
    subcommand
      .option('-n, --count <n>', `stop after this many ${itemName}`, createIntegerParser(1, 2 ** 53))
      .option('--seconds <s>', 'stop after this duration', createDurationParser('s', 0.001, 2e6));
  command.description('Send measurements to the fast feedbacks, or listen to them');
  addLimitOptions(addTargetOptions(command.command('send <file>')), 'pulses')
    .description("Send a file's devices on each pulse, over FCOM and Channel Access")
    .option('--serve <url>', 'also serve the tree on loopback, with the counters under Feedback')
    .action((file: string, options: Parameters<typeof sendFeedback>[1]) =>
      runInterruptibleOperation((signal) => sendFeedback(file, options, signal)),
    );
  addLimitOptions(command.command('listen'), 'blobs')
    .description('Print each FCOM blob that arrives')
    .requiredOption('--bind <host:port>', 'an address of this host, or a multicast prefix')
    .option('--id <id>', 'print only this FCOM id or detector name; may be repeated', appendOptionValue)
    .option('--interface <address>', 'the interface address on which to join multicast groups')
    .option('--json', 'print one JSON object per blob')
    .action((options: Parameters<typeof listenForBlobs>[0]) =>
      runInterruptibleOperation((signal) => listenForBlobs(options, signal)),
    );
}
