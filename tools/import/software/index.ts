// Translates the nodes whose behavior is Python code: LinkVariables, commands, hooks and LocalVariables.
import type { ClassDescription } from '../description.ts';
import type { MapNode, Omission } from '../map-node.ts';
import { getChild } from '../walk.ts';
import { Catalog, type NodeEntry, type Translation, UntranslatableError } from './catalog.ts';
import { translateCommand } from './commands.ts';
import { translateHooks } from './hooks.ts';
import { translateLink } from './links.ts';
import { translateStorage } from './locals.ts';
import { type DecisionTree, type Session, listEvents, traceNode } from './trace.ts';
import { Verifier } from './verify.ts';

const REBOOT_NAME_PATTERN = /fpga_?reload|reload_?fpga|reboot|reprogram|iprog/i;
const REBOOT_CONFIRMATION = 'This reloads the firmware, which interrupts the link and resets every register.';

class Translator {
  readonly session: Session;
  readonly catalog: Catalog;
  readonly verifier: Verifier;
  readonly omissions: Omission[] = [];
  private readonly visitedEntries = new Set<NodeEntry>();

  constructor(session: Session, catalog: Catalog) {
    this.session = session;
    this.catalog = catalog;
    this.verifier = new Verifier(session, catalog);
  }

  /** Adds the first candidate that matches pyrogue to the map, or else records an omission. */
  async translateEntry(entry: NodeEntry | undefined): Promise<void> {
    if (!entry || !isSoftwareNode(entry) || this.visitedEntries.has(entry)) return;
    this.visitedEntries.add(entry);
    try {
      this.addTranslation(entry, await this.selectCandidate(entry));
    } catch (error) {
      if (!(error instanceof UntranslatableError)) throw error;
      this.omissions.push({ path: entry.path, reason: error.message });
    }
  }

  private async selectCandidate(entry: NodeEntry): Promise<Translation> {
    let mismatch: unknown;
    for (const candidate of await this.listCandidates(entry)) {
      try {
        await this.verifier.verifyTranslation({ device: entry.device, name: entry.description.name }, candidate);
        return candidate;
      } catch (error) {
        if (!(error instanceof UntranslatableError)) throw error;
        mismatch = error;
      }
    }
    throw mismatch;
  }

  private async listCandidates(entry: NodeEntry): Promise<Iterable<Translation>> {
    const { description } = entry;
    if (description.isCommand) return translateCommand(this.catalog, entry, await this.traceEntry(entry, 'exec'));
    if (description.kind === 'local') {
      if (description.hasSetter) throw new UntranslatableError('its setter is Python code');
      if (!description.hasGetter) return [{ nodes: { [description.name]: translateStorage(entry) }, uses: [] }];
    }
    const getter = await this.traceEntry(entry, 'get');
    const hasSetter = description.kind === 'link' && description.mode !== 'RO';
    return translateLink(this.catalog, entry, getter, hasSetter ? await this.traceEntry(entry, 'set') : undefined);
  }

  /** Traces the node, and translates the software nodes that it accesses. */
  private async traceEntry({ path }: NodeEntry, action: string): Promise<DecisionTree> {
    const tree = await traceNode(this.session, path, action);
    for (const event of listEvents(tree))
      if ('path' in event) await this.translateEntry(this.catalog.entries.get(event.path));
    for (const event of listEvents(tree))
      if (action === 'exec' && event.op === 'write') this.allowAssignment(event.path);
    return tree;
  }

  /** A command may set a LocalVariable whose mode is RO. Such a variable is writable in the map, but is not a setting. */
  private allowAssignment(path: string): void {
    const entry = this.catalog.entries.get(path);
    const node = entry && getChild(entry.device.map, entry.description.name);
    if (node?.initial === undefined || node.access !== 'ro') return;
    delete node.access;
    node.config = false;
  }

  private addTranslation({ path, description, device }: NodeEntry, translation: Translation): void {
    const { nodes } = device.map;
    Object.assign(nodes, translation.nodes);
    if (description.isCommand && REBOOT_NAME_PATTERN.test(description.name))
      nodes[description.name].confirm = REBOOT_CONFIRMATION;
    this.catalog.translations.set(path, translation);
  }
}

const isSoftwareNode = ({ description }: NodeEntry): boolean => description.kind !== 'remote' || description.isCommand;

/** Adds the software nodes of `description` to `map`, which has its devices and fields. Returns those that it omits. */
export async function translateSoftwareNodes(
  session: Session,
  description: ClassDescription,
  map: MapNode,
): Promise<Omission[]> {
  const catalog = new Catalog(description.node, map);
  const translator = new Translator(session, catalog);
  const entries = [...catalog.entries.values()];
  // RemoteCommands are first, since their fields affect how the other fields of a word are written.
  const remoteEntries = entries.filter((entry) => entry.description.kind === 'remote');
  for (const entry of [...remoteEntries, ...entries]) await translator.translateEntry(entry);
  const omittedHooks = await translateHooks(translator);
  return [...translator.omissions, ...omittedHooks];
}
