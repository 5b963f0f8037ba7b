import type { SuiteDefinition } from '../../devices/regression/suite.ts';
import { InputError } from '../../tree/base/errors.ts';
import type { Node } from '../../tree/model/index.ts';
import type { Registry } from '../../tree/registry/registry.ts';
import { selectDevices } from '../../tree/registry/select-devices.ts';

/** Returns the suites of one board: `declaredSuites`, followed by the registered suites that select its devices. */
export function collectSuites(
  { suites }: Registry,
  board: Node,
  type: string,
  declaredSuites: Readonly<Record<string, SuiteDefinition>> = {},
): Map<string, SuiteDefinition> {
  const suitesByName = new Map(Object.entries(declaredSuites));
  for (const { name, entry, subject } of suites.listRegistrations()) {
    const devices = selectDevices(board, type, entry);
    if (devices.length === 0) continue;
    if (suitesByName.has(name)) throw new InputError(`${subject} is already declared by the board type ${type}.`);
    suitesByName.set(name, {
      usesRuns: entry.usesRuns,
      async load() {
        const createTests = await entry.load();
        return (_board, context) => devices.flatMap((device) => createTests(device, context));
      },
    });
  }
  return suitesByName;
}
