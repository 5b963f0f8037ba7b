// Checks the operations of a command before its first write, without accessing the hardware.
import type { Node } from '../model/node.ts';
import { checkArgument } from '../model/uses.ts';
import type { LocalNode } from './local-node.ts';
import { CommandNode, DerivedNode } from './software-nodes.ts';

function checkAccess(node: Node, use: 'get' | 'set' | 'exec'): void {
  const accessError = (node as LocalNode).getAccessError(use);
  if (accessError) throw accessError;
}

export const checkRead = (node: Node): void => checkAccess(node, 'get');

/** Checks `input`, and the assignments that it expands to without a read. `input` is undefined if it is not yet known. */
export function checkAssignment(node: Node, input: unknown): void {
  checkAccess(node, 'set');
  if (input === undefined) return;
  const value = node.check(input);
  if (!(node instanceof DerivedNode) || node.writeInputs.length > 0) return;
  for (const [target, targetInput] of node.getAssignments(value)) checkAssignment(target, targetInput);
}

/** Checks a command's argument and steps. `call` is undefined if the argument is not yet known. */
export function checkExecution(node: Node, call: { readonly input: unknown } | undefined): void {
  checkAccess(node, 'exec');
  const checkedCall = call && { argument: checkArgument(node, call.input) };
  if (node instanceof CommandNode) node.definition.precheck?.(node.device, checkedCall);
}
