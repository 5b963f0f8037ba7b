// The checks of a rig's run settings that its schema cannot express.
import { parseSlowUpdate, parseTransitionTimeout } from '../../devices/daq/layout.ts';
import { parseCycleNs } from '../../devices/encoder/absolute/plc-limits.ts';
import { parseRate } from '../../devices/timing/rates.ts';
import { InputError } from '../../tree/base/errors.ts';
import { quoteString } from '../../tree/base/text.ts';
import type { Rig, RigValueChecker } from '../../tree/config/rig.ts';
import type { Node } from '../../tree/model/index.ts';

/** Checks the rates and durations. */
export function checkRunDefaults({ groups = {}, runControl = {}, absoluteEncoder }: Rig, check: RigValueChecker): void {
  const { slowUpdate, transitionTimeout } = runControl;
  for (const group of Object.values(groups)) check(group, 'rate', () => parseRate(group.rate, 'slowest-first'));
  if (slowUpdate !== undefined) check(runControl, 'slowUpdate', () => parseSlowUpdate(slowUpdate));
  if (transitionTimeout !== undefined)
    check(runControl, 'transitionTimeout', () => parseTransitionTimeout(transitionTimeout));
  if (absoluteEncoder) check(absoluteEncoder, 'cycleTime', () => parseCycleNs(absoluteEncoder));
}

function assertPathsMatch(root: Node, text: string): void {
  for (const pattern of text.match(/[^\s,]+/g) ?? []) {
    if (root.find(pattern, { everywhere: true }).length === 0)
      throw new InputError(`The path ${quoteString(pattern)} matches no node.`);
  }
}

/** Checks that the node paths exist in the tree of `root`. */
export function checkRunPaths({ runControl = {} }: Rig, root: Node, check: RigValueChecker): void {
  const { slowValues = [], scan } = runControl;
  for (const [index, path] of slowValues.entries()) check(slowValues, `${index}`, () => assertPathsMatch(root, path));
  const scannedPath = scan?.node;
  if (scannedPath) check(scan, 'node', () => root.node(scannedPath));
}
