import { Command, CommanderError, InvalidArgumentError } from 'commander';
import packageFile from '../../package.json' with { type: 'json' };
import { ScampError, asScampError } from '../../tree/base/errors.ts';
import { parseDuration } from '../../tree/base/quantity.ts';
import { printDiagnostic, writeOutput } from './output.ts';
import { INTERRUPTED_STATUS, Interrupted, initializeShutdown, limitOutputDrain } from './shutdown.ts';

export function createProgram(name: string): Command {
  return new Command(name)
    .version(packageFile.version)
    .exitOverride()
    .showSuggestionAfterError()
    .configureOutput({
      writeOut: (text) => writeOutput(process.stdout, text),
      writeErr: (text) => writeOutput(process.stderr, text),
    });
}

/** Sets the exit status: 1 if the hardware or an expectation failed, and 2 for invalid arguments or input files. */
export async function runProgram(program: Command, args: readonly string[]): Promise<void> {
  initializeShutdown();
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      if (error.exitCode !== 0) process.exitCode = 2;
    } else if (error instanceof Interrupted) {
      if (!error.isOutputError) printDiagnostic(error.message);
      process.exitCode ||= INTERRUPTED_STATUS;
    } else if (error instanceof ScampError) {
      printDiagnostic(error.message);
      process.exitCode = error.exitStatus;
    } else throw error;
  }
  limitOutputDrain();
}

/** Returns the parser of a numeric option. */
export function createNumberParser(min: number, max: number, { isInteger = false } = {}): (text: string) => number {
  return (text) => {
    const number = text.trim() === '' ? NaN : Number(text.replaceAll('_', ''));
    if (number >= min && number <= max && (!isInteger || Number.isInteger(number))) return number;
    throw new InvalidArgumentError(`Expected ${isInteger ? 'an integer' : 'a number'} from ${min} to ${max}.`);
  };
}

/** Returns the parser of a duration option. `unit` applies to `min`, `max`, the result and unitless input. */
export function createDurationParser(unit: 'ms' | 's', min: number, max: number): (text: string) => number {
  return (text) => {
    let value = NaN;
    try {
      value = parseDuration(text.replaceAll('_', ''), unit) / parseDuration('1', unit);
    } catch (error) {
      asScampError(error);
    }
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Expected a duration from ${min} to ${max} ${unit}, as a number or with a unit.`);
  };
}

export const createIntegerParser = (min: number, max: number): ((text: string) => number) =>
  createNumberParser(min, max, { isInteger: true });

/** Parses `[HOST:]PORT`. The default host is 127.0.0.1. */
export function parseAddressOption(text: string): { host: string; port: number } {
  const [, host = '127.0.0.1', port] = /^(?:([\w.-]+):)?(\d{1,5})$/.exec(text) ?? [];
  if (Number(port) <= 0xffff) return { host, port: Number(port) };
  throw new InvalidArgumentError('Expected HOST:PORT, with a port from 0 to 65535.');
}

export const appendOptionValue = (value: string, previous: readonly string[] = []): string[] => [...previous, value];

export const PLUGIN_HELP = 'run a module that registers boards, blocks, links, suites or checks; may be repeated';
