import { basename } from 'node:path';
import { createBuiltInSequences } from '../../devices/daq/built-in-sequences.ts';
import { InputError } from '../../tree/base/errors.ts';
import { escapeControlCharacters, quoteString, suggestName } from '../../tree/base/text.ts';
import { listActions, runStep } from '../../tree/sequence/action.ts';
import { Compiler } from '../../tree/sequence/compile.ts';
import { createSilentRunner } from '../api/sequences.ts';
import type { Bench } from './bench.ts';
import { REQUIREMENTS, type Requirement, type Test } from '../../devices/regression/test.ts';

export function checkRequirements(needs: readonly string[], location: string): Requirement[] {
  const unknown = needs.find((name) => !REQUIREMENTS.includes(name as Requirement));
  if (unknown)
    throw new InputError(
      `${escapeControlCharacters(location)}: Unknown test requirement ${quoteString(unknown)}. ${suggestName(unknown, REQUIREMENTS)}`,
    );
  return needs as Requirement[];
}

/** Compiles a sequence into a test, which is destructive if it uses a node that requires confirmation. */
export async function createSequenceTest({ root }: Bench, file: string): Promise<Test> {
  const sequence = await new Compiler(root, createBuiltInSequences(root)).loadSequence(file);
  const steps = await sequence.compile({});
  const nodes = listActions(steps).flatMap(({ targets = [] }) => targets);
  const confirmTexts = nodes.flatMap(({ info }) => info.confirm ?? []);
  return {
    name: basename(file),
    nodes,
    needs: [
      ...checkRequirements(sequence.needs ?? [], file),
      ...(confirmTexts.length > 0 ? ['destructive' as const] : []),
    ],
    losesHome: nodes.some(({ info }) => info.losesHome),
    run: ({ signal, measurements }) =>
      runStep(steps, {
        ...createSilentRunner(root),
        signal,
        measure: (measurement) => void measurements.push(measurement),
      }),
  };
}
