// The value of a command's step: a literal or an expression.
import { type ExpressionValue, parseExpression } from '../expression/index.ts';
import type { Node } from '../model/node.ts';
import {
  type VariableTypes,
  type Variables,
  checkOperandTypes,
  computeFromReadings,
  createOperands,
  isConstant,
} from './software-expression.ts';
import type { References } from './software-scope.ts';

export interface StepOperand<T = unknown> {
  /** The paths that `evaluate` reads. */
  readonly inputs: readonly string[];
  /** The value, if it is known when the map loads. */
  readonly constant?: T;
  /** Returns the value if it depends only on `variables`, and otherwise undefined. */
  evaluateOffline(variables: Variables): T | undefined;
  /** Reads the inputs in one batch, and returns the value. */
  evaluate(device: Node, variables: Variables): Promise<T>;
}

export const createLiteralOperand = <T>(constant: T): StepOperand<T> => ({
  inputs: [],
  constant,
  evaluateOffline: () => constant,
  evaluate: () => Promise.resolve(constant),
});

/** `convert` is applied to each result of the expression `text`. */
export function createExpressionOperand<T>(
  text: string,
  variableTypes: VariableTypes,
  references: References,
  convert: (result: ExpressionValue) => T,
): StepOperand<T> {
  const expression = parseExpression(text, [...variableTypes.keys()]);
  if (isConstant(expression)) return createLiteralOperand(convert(expression.evaluate({})));
  const { inputs } = expression;
  const inputTypes = inputs.map((path) => references.resolveInput(path));
  checkOperandTypes(expression, inputTypes, variableTypes);
  return {
    inputs,
    evaluateOffline: (variables) =>
      inputs.length === 0 && expression.variables.every((name) => Object.hasOwn(variables, name))
        ? convert(expression.evaluate({}, variables))
        : undefined,
    evaluate: async (device, variables) => {
      const readings = await device.tree.read(inputs.map((path) => device.node(path)));
      const values = readings.map(({ value, error }) => {
        if (error) throw error;
        return value!;
      });
      return computeFromReadings(() =>
        convert(expression.evaluate(createOperands(inputs, inputTypes, values), variables)),
      );
    },
  };
}
