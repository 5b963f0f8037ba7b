import type { ValidateFunction } from 'ajv';
import { Argument, type Command } from 'commander';
import { printJson } from '../output.ts';

const SCHEMAS: Record<string, () => Promise<{ default: ValidateFunction }>> = {
  feedback: () => import('../../../devices/feedback/feedback.schema.yml'),
  map: () => import('../../../tree/config/map.schema.yml'),
  rig: () => import('../../../tree/config/rig.schema.yml'),
  sequence: () => import('../../../tree/sequence/sequence.schema.yml'),
};

export function defineCommand(command: Command): void {
  command
    .description('Print a JSON Schema, for an editor')
    .addArgument(new Argument('<kind>').choices(Object.keys(SCHEMAS)))
    .action(async (kind: string) => printJson((await SCHEMAS[kind]()).default.schema, 2));
}
