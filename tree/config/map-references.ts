// Resolves the `block` and `include` keys of a map, and measures the map before it is expanded.
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { InputError } from '../base/errors.ts';
import { escapeControlCharacters, quoteString, suggestName } from '../base/text.ts';
import { coerce } from '../model/coerce.ts';
import type { DeviceDefinition } from '../model/definition.ts';
import type { EntryTable } from '../registry/entry-table.ts';
import type { BlockEntry, BlockParameters } from '../registry/registry.ts';
import { type MapFile, type NodeSpec, getContentKey, getDeviceKeys, isPlacementKey } from './map-spec.ts';
import { getSoftwareKeys } from './user-software.ts';

export const STRUCTURE_LIMITS = { nodes: 1_000_000, depth: 64, files: 1000 } as const;

/** The extent of a device's descendants, with blocks, includes and arrays expanded. */
interface Extent {
  readonly nodeCount: number;
  readonly depth: number;
  /** Whether a descendant may have a `../` path. */
  readonly hasParentPaths: boolean;
}

const EMPTY_EXTENT: Extent = { nodeCount: 0, depth: 0, hasParentPaths: false };

export const createNodeLimitError = (): InputError =>
  new InputError(`A map must have at most ${STRUCTURE_LIMITS.nodes} nodes.`);

const createDepthError = (): InputError =>
  new InputError(`Devices, blocks and includes must be nested at most ${STRUCTURE_LIMITS.depth} levels deep.`);

function containsParentPath(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' && value.includes('../');
  if (Array.isArray(value)) return value.some(containsParentPath);
  for (const key in value) {
    if (key.includes('../') || containsParentPath((value as Record<string, unknown>)[key])) return true;
  }
  return false;
}

function getCanonicalPath(path: string): string {
  try {
    return process.getBuiltinModule('node:fs').realpathSync(path);
  } catch {
    // Reading the file reports the cause.
    return resolve(path);
  }
}

export class MapReferences {
  /** The local block or included map that each referring spec names. */
  readonly targets = new Map<NodeSpec, NodeSpec>();
  /** The registered block that each referring spec names. Filled by `loadRegisteredBlocks`. */
  readonly registeredBlocks = new Map<NodeSpec, DeviceDefinition>();
  private readonly root: MapFile;
  private readonly readFile: (path: string) => MapFile;
  private readonly registry: EntryTable<BlockEntry> | undefined;
  private readonly filesByPath = new Map<string, MapFile>();
  private readonly extents = new Map<NodeSpec, Extent>();
  /** The devices that are being visited, outermost first. */
  private readonly ancestors = new Set<NodeSpec>();
  private readonly pendingLoads = new Map<NodeSpec, () => Promise<DeviceDefinition>>();

  /** Reads every included file. Throws one error that lists every invalid reference. */
  constructor(root: MapFile, readFile: (path: string) => MapFile, registry?: EntryTable<BlockEntry>) {
    this.root = root;
    this.readFile = readFile;
    this.registry = registry;
    this.visitFile(root, getCanonicalPath(root.path));
    this.captureProblem(root.data, undefined, () => this.visitDevice(root.data, root));
    root.assertNoProblems();
  }

  /** Whether the definition of the device `spec` is the same under any parent. */
  isSelfContained(spec: NodeSpec): boolean {
    return !this.extents.get(spec)!.hasParentPaths;
  }

  async loadRegisteredBlocks(): Promise<void> {
    for (const [spec, load] of this.pendingLoads) {
      try {
        this.registeredBlocks.set(spec, await load());
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.root.reportProblem(spec, 'block', error.message);
      }
    }
    this.root.assertNoProblems();
  }

  private captureProblem<T>(owner: object, key: string | undefined, operation: () => T): T | undefined {
    return this.root.captureProblem(owner, key, operation);
  }

  private visitFile(file: MapFile, canonicalPath: string): void {
    this.filesByPath.set(canonicalPath, file);
    for (const [name, block] of Object.entries(file.data.blocks ?? {})) {
      const allowedKeys = getDeviceKeys(block);
      if (!allowedKeys) {
        this.root.reportProblem(block, undefined, `The block ${name} requires "nodes", "block" or "include".`);
        continue;
      }
      for (const key of Object.keys(block)) {
        if (isPlacementKey(key) || !allowedKeys.includes(key))
          this.root.reportProblem(block, key, `The definition of the block ${name} cannot have "${key}".`);
      }
    }
  }

  private visitDevice(spec: NodeSpec, file: MapFile): Extent {
    const knownExtent = this.extents.get(spec);
    if (knownExtent) return knownExtent;
    if (this.ancestors.size > STRUCTURE_LIMITS.depth) throw createDepthError();
    this.ancestors.add(spec);
    try {
      const contentKey = getContentKey(spec);
      const extent =
        contentKey === 'nodes'
          ? this.visitChildren(spec, file)
          : (contentKey && this.captureProblem(spec, contentKey, () => this.visitReference(spec, file))) ||
            EMPTY_EXTENT;
      // A device that exceeds a limit is reported once, and then counts as empty.
      const isWithinLimits = extent.nodeCount <= STRUCTURE_LIMITS.nodes && extent.depth <= STRUCTURE_LIMITS.depth;
      this.extents.set(spec, isWithinLimits ? extent : EMPTY_EXTENT);
      if (isWithinLimits) return extent;
      throw extent.depth > STRUCTURE_LIMITS.depth ? createDepthError() : createNodeLimitError();
    } finally {
      this.ancestors.delete(spec);
    }
  }

  private visitChildren(spec: NodeSpec, file: MapFile): Extent {
    const extent = { ...EMPTY_EXTENT };
    for (const child of Object.values(spec.nodes!)) {
      const isDevice = getContentKey(child) !== undefined;
      const childExtent =
        (isDevice && this.captureProblem(child, undefined, () => this.visitDevice(child, file))) || EMPTY_EXTENT;
      extent.nodeCount += (child.count ?? 1) * (1 + childExtent.nodeCount);
      if (isDevice) extent.depth = Math.max(extent.depth, childExtent.depth + 1);
      extent.hasParentPaths ||= isDevice
        ? childExtent.hasParentPaths || containsParentPath(child.bank)
        : getSoftwareKeys(child) !== undefined && containsParentPath(child);
    }
    return extent;
  }

  private visitReference(spec: NodeSpec, file: MapFile): Extent {
    const { block: name } = spec;
    const localBlocks = file.data.blocks ?? {};
    if (name !== undefined && !Object.hasOwn(localBlocks, name)) {
      this.addRegisteredBlock(spec, name, Object.keys(localBlocks));
      return EMPTY_EXTENT;
    }
    if (spec.parameters) this.root.reportProblem(spec, 'parameters', 'Only a registered block has "parameters".');
    const targetFile = name === undefined ? this.includeFile(spec.include!, file) : file;
    const target = name === undefined ? targetFile.data : localBlocks[name];
    if (this.ancestors.has(target)) {
      throw new InputError(
        name === undefined
          ? `${escapeControlCharacters(targetFile.path)} includes itself.`
          : `The block ${name} contains itself.`,
      );
    }
    this.targets.set(spec, target);
    const extent = this.visitDevice(target, targetFile);
    return { ...extent, depth: extent.depth + 1 };
  }

  private includeFile(name: string, includingFile: MapFile): MapFile {
    const path = isAbsolute(name) ? name : join(dirname(includingFile.path), name);
    const canonicalPath = getCanonicalPath(path);
    if (!this.filesByPath.has(canonicalPath)) {
      if (this.filesByPath.size > STRUCTURE_LIMITS.files)
        throw new InputError(`A map must include at most ${STRUCTURE_LIMITS.files} files.`);
      this.visitFile(this.readFile(path), canonicalPath);
    }
    return this.filesByPath.get(canonicalPath)!;
  }

  private addRegisteredBlock(spec: NodeSpec, name: string, localNames: readonly string[]): void {
    const entry = this.registry?.findEntry(name);
    if (!entry) {
      const names = [...localNames, ...(this.registry?.listNames() ?? [])];
      throw new InputError(`Unknown block ${quoteString(name)}. ${suggestName(name, names)}`);
    }
    if (spec.safe !== undefined)
      this.root.reportProblem(spec, 'safe', `The registered block ${name} declares which of its fields are safe.`);
    const parameters = this.parseParameters(spec, entry);
    this.pendingLoads.set(spec, () => entry.load(parameters));
  }

  private parseParameters({ block, parameters: given = {} }: NodeSpec, entry: BlockEntry): BlockParameters {
    const declared = entry.parameters ?? {};
    const names = Object.keys(declared);
    for (const name of Object.keys(given).filter((candidate) => !names.includes(candidate))) {
      const hint = names.length > 0 ? suggestName(name, names) : 'It has no parameters.';
      this.root.reportProblem(given, name, `The block ${block} has no parameter ${quoteString(name)}. ${hint}`);
    }
    return Object.fromEntries(
      Object.entries(declared).map(([name, parameter]) => {
        if (Object.hasOwn(given, name))
          return [name, this.captureProblem(given, name, () => coerce(parameter, given[name], name))!];
        if (parameter.default !== undefined) return [name, parameter.default];
        throw new InputError(`The block ${block} requires the parameter "${name}": ${parameter.description}.`);
      }),
    );
  }
}
