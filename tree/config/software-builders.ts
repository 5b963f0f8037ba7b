// The TypeScript equivalents of a YAML map's `expression`, `from` and `steps`. Their paths are checked when the tree opens.
import { InputError } from '../base/errors.ts';
import type { CommandDefinition, DerivedDefinition, UnlinkedDefinition } from '../model/definition.ts';
import type { Scalar } from '../model/value.ts';
import type { StepSpec } from './command-steps.ts';
import {
  type AffineOptions,
  type ExpressionOptions,
  createAffineValue,
  createExpressionValue,
} from './derived-values.ts';
import { References } from './software-scope.ts';
import { type StepOptions, createStepCommand } from './step-command.ts';

type ResultType<Options> = Options extends { enum: object } | { type: 'string' }
  ? string
  : Options extends { type: 'bool' }
    ? boolean
    : Options extends { type: 'uint' | 'int' }
      ? number | bigint
      : number;

function createUnlinkedDefinition<V>(
  nodeKind: UnlinkedDefinition['nodeKind'],
  createDefinition: (name: string, references: References) => DerivedDefinition | CommandDefinition,
): UnlinkedDefinition<V, V> {
  let isLinking = false;
  return {
    kind: 'unlinked',
    nodeKind,
    link: (name, scope) => {
      if (isLinking) throw new InputError(`${name} depends on itself.`);
      isLinking = true;
      try {
        return References.buildDefinition(scope, (references) => createDefinition(name, references));
      } finally {
        isLinking = false;
      }
    },
  };
}

/** A value that the expression `text` computes from other nodes. `write` makes it settable. */
export function expression<const Options extends ExpressionOptions = {}>(
  description: string,
  text: string,
  options?: Options,
): UnlinkedDefinition<ResultType<Options> & Scalar, ResultType<Options> & Scalar> {
  return createUnlinkedDefinition('derived', (name, references) =>
    createExpressionValue({ ...options, description, expression: text }, name, references),
  );
}

/** The value `from * scale + add`. It is settable if the node at the path `from` is. */
export function affine(
  description: string,
  from: string,
  options: AffineOptions = {},
): UnlinkedDefinition<number, number> {
  return createUnlinkedDefinition('derived', (_, references) =>
    createAffineValue({ ...options, description, from }, references),
  );
}

/** A command that runs `stepSpecs` in order. */
export function steps(
  description: string,
  stepSpecs: readonly StepSpec[],
  options: StepOptions = {},
): UnlinkedDefinition<never, never> {
  return createUnlinkedDefinition('command', (name, references) =>
    createStepCommand({ ...options, description, steps: stepSpecs }, name, references),
  );
}
