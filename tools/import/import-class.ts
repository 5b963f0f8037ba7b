// The stages of an import: build, convert, translate, fold, format, load and check.
import { InputError } from '../../tree/base/errors.ts';
import { parseUserMap } from '../../tree/config/user-map.ts';
import { type RegisterCheck, checkRegisters } from './check-registers.ts';
import type { ClassSource } from './class-source.ts';
import { applyBaseOffset, recordOmissions } from './complete-map.ts';
import { type ReviewNote, convertClass } from './convert-device.ts';
import type { ClassDescription, RemoteDescription } from './description.ts';
import { foldMap } from './fold.ts';
import { formatMap } from './format-map.ts';
import { convertLinks } from './links.ts';
import type { MapNode, Omission } from './map-node.ts';
import { markOverlaps } from './overlaps.ts';
import { PythonError, type PythonSession } from './python-session.ts';
import { translateSoftwareNodes } from './software/index.ts';
import { omitInitAfterConfig, removeStandardNodes } from './standard-nodes.ts';
import { type NodePair, pairNodes } from './walk.ts';

export interface ImportResult {
  /** The map, as YAML. */
  readonly text: string;
  /** The `--link` that is equivalent to the link that a Root opens. */
  readonly url: string | undefined;
  /** Every node of the class, except pyrogue's standard nodes. */
  readonly nodes: readonly NodePair[];
  readonly omissions: readonly Omission[];
  readonly notes: readonly ReviewNote[];
  readonly check: RegisterCheck;
}

const HINTS_BY_EXCEPTION: Readonly<Record<string, string>> = {
  ModuleNotFoundError: 'Modules are searched for in the current directory and in PYTHONPATH.',
  TypeError: 'Pass each constructor argument as --arg NAME=VALUE.',
};

async function buildClass(session: PythonSession, source: ClassSource): Promise<ClassDescription> {
  try {
    return await session.sendRequest<ClassDescription>('build', source);
  } catch (error) {
    if (!(error instanceof PythonError)) throw error;
    const message = `Cannot build ${source.module}:${source.className}: ${error.message}`;
    const hint = HINTS_BY_EXCEPTION[error.exception];
    throw Object.assign(new InputError(hint ? `${message}\n${hint}` : message), { cause: error });
  }
}

async function createCheckedMap(
  session: PythonSession,
  description: ClassDescription,
  headerLines: readonly string[],
  exclusions?: ReadonlyMap<string, string>,
): Promise<ImportResult> {
  const { map, omissions: omittedRegisters, notes } = convertClass(description, exclusions);
  const { url, unsupportedTransport, omissions: unreachable } = convertLinks(description, map);
  if (unsupportedTransport)
    notes.push({ path: '', message: `It is accessed through ${unsupportedTransport}, which scamp does not support` });
  const omittedSoftware = await translateSoftwareNodes(session, description, map);
  const omissions = recordOmissions(description.node, map, [...unreachable, ...omittedRegisters, ...omittedSoftware]);
  omissions.push(...omitInitAfterConfig(description, map, omissions));
  applyBaseOffset(map, description.node.offset);
  notes.push(...markOverlaps(map));

  const nodes = [...pairNodes(description.node, map)];
  const classNames = new Map<MapNode, string>();
  const variables = new Map<string, RemoteDescription>();
  for (const { path, description: child, node } of nodes) {
    if (node && child.kind === 'device') classNames.set(node, child.class);
    if (node && child.kind === 'remote' && !child.isCommand) variables.set(path, child);
  }
  const text = formatMap(foldMap(map, classNames), [...headerLines, ...(url ? [`Open it with --link ${url}`] : [])]);
  const check = await checkRegisters(session, variables, parseUserMap(text, 'imported map').map);
  for (const path of check.uncheckedPaths)
    notes.push({ path, message: 'Not compared with pyrogue, which could not access it on mock memory' });
  return { text, url, nodes, omissions, notes, check };
}

/** Imports a class. A variable whose value differs from pyrogue's is omitted, and listed in `check.differences`. */
export async function importClass(
  session: PythonSession,
  source: ClassSource,
  headerLines: readonly string[],
): Promise<ImportResult> {
  const description = removeStandardNodes(await buildClass(session, source));
  const result = await createCheckedMap(session, description, headerLines);
  const { differences } = result.check;
  if (differences.length === 0) return result;
  // The conversion is repeated, since software nodes may depend on the omitted variables.
  const exclusions = new Map(
    differences.map(({ path, expected, actual }) => [
      path,
      `its value differs from pyrogue's: expected ${expected}, actual ${actual}`,
    ]),
  );
  return { ...(await createCheckedMap(session, description, headerLines, exclusions)), check: result.check };
}
