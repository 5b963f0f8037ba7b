// A node of the tree as a process variable.
import { runForClient } from '../../base/call-context.ts';
import { InputError } from '../../base/errors.ts';
import { toTimestamp } from '../../base/pulse-time.ts';
import { quoteString } from '../../base/text.ts';
import type { Node } from '../../model/node.ts';
import { isReadable } from '../../model/uses.ts';
import { Alarm, Base, type Metadata, type Sample, Severity } from '../../protocol/channel-access/dbr.ts';
import type { WriteEntry } from '../rpc/write-log.ts';
import { LONG_STRING, createMetadata, createSample } from './node-samples.ts';
import { type ProcessVariable, createConstantVariable } from './process-variable.ts';

const POLL_PERIOD_MS = 200;

type Element = Sample['values'][number];
export type LogWrite = (entry: WriteEntry) => void;

const parseNumber = (element: Element): number => (String(element).trim() === '' ? NaN : Number(element));

function decodeLongString({ path }: Node, values: Sample['values']): string {
  if (values.length === 1 && typeof values[0] === 'string') return values[0];
  const bytes = Uint8Array.from(values, parseNumber);
  const invalid = values.find((element, index) => parseNumber(element) !== bytes[index]);
  if (invalid !== undefined)
    throw new InputError(`A character of ${path} must be from 0 to 255; received ${quoteString(String(invalid))}.`);
  return Buffer.from(bytes).toString().split('\0', 1)[0];
}

/** Decodes an enum put. A number is a state index, which can differ from the raw value of the state's label. */
function decodeState({ path, info }: Node, element: Element, states: readonly string[]): string {
  const labels = [...states, ...Object.keys((info.argument ?? info).enumAliases ?? {})];
  const state = labels.find((label) => label === element) ?? states[parseNumber(element)];
  if (state !== undefined) return state;
  throw new InputError(
    `${path} must be a state's name or an index from 0 to ${states.length - 1}; received ${quoteString(String(element))}.`,
  );
}

function decodeInput(node: Node, values: Sample['values'], { base, states }: Metadata): Element | Element[] {
  if (base === Base.char) return decodeLongString(node, values);
  const elements = values.map((element) => (states ? decodeState(node, element, states) : element));
  return (node.info.argument ?? node.info).length ? elements : elements[0];
}

async function runCommand(command: Node, input: Element | Element[]): Promise<void> {
  if (command.info.argument) return void (await command.exec(input));
  const trigger = parseNumber(String(input));
  if (Number.isNaN(trigger))
    throw new InputError(`A put to ${command.path} must be a number; received ${quoteString(String(input))}.`);
  if (trigger !== 0) await command.exec();
}

/** As on an IOC, a short put changes the leading elements of an array. The elements are written as one validated batch. */
function setValue(node: Node, input: Element | Element[]): Promise<void> {
  const { parent, name, info } = node;
  if (!parent || !Array.isArray(input) || input.length === info.length) return node.set(input);
  return parent.setAll(input.map((element, index) => [`${name}[${index}]`, element] as const));
}

/** Creates a PV for a node. The PV is writable if `logWrite` is provided. */
export function createNodeVariable(
  node: Node,
  logWrite: LogWrite | undefined,
  metadata = createMetadata(node.info),
): ProcessVariable {
  const isCommand = node.info.kind === 'command';
  const readable: ProcessVariable = isReadable(node)
    ? {
        metadata,
        read: async () => createSample((await node.tree.read([node]))[0], metadata),
        subscribe: (listener) =>
          node.subscribe((reading) => listener(createSample(reading, metadata)), { periodMs: POLL_PERIOD_MS }),
      }
    : createConstantVariable(metadata, () => ({
        ...toTimestamp(Date.now()),
        values: [0],
        alarm: Alarm.undefined,
        severity: Severity.invalid,
      }));
  const writeValues: ProcessVariable['write'] = async (values, client) => {
    const input = decodeInput(node, values, metadata);
    logWrite?.({
      time: new Date().toISOString(),
      who: client,
      op: isCommand ? 'exec' : 'set',
      what: `${node.path}=${String(input)}`,
    });
    await runForClient(client, () => (isCommand ? runCommand(node, input) : setValue(node, input)));
  };
  const isScalar = metadata.count === 1 || metadata.base === Base.char;
  return {
    ...readable,
    write: logWrite && writeValues,
    toLongString: isScalar ? () => createNodeVariable(node, logWrite, LONG_STRING) : undefined,
  };
}
