import { PyGlobal, PyObject } from '../../../protocol/pickle/index.ts';
import { createDict } from './python-values.ts';
import type { ServedNode } from './served-node.ts';

const VIRTUAL_FACTORY = new PyGlobal('pyrogue.interfaces._Virtual', 'VirtualFactory');

/** Rogue's classes for each kind of node, most derived first. */
const CLASSES = {
  root: ['_Root.Root', '_Device.Device'],
  device: ['_Device.Device'],
  field: ['_Variable.RemoteVariable', '_Variable.BaseVariable'],
  derived: ['_Variable.LinkVariable', '_Variable.BaseVariable'],
  variable: ['_Variable.LocalVariable', '_Variable.BaseVariable'],
  command: ['_Command.BaseCommand', '_Variable.BaseVariable'],
} as const;

export interface NodeMembers {
  readonly childNames: readonly string[];
  readonly propertyNames: readonly string[];
  /** The names of the positional and the keyword-only parameters of each method. */
  readonly methods: ReadonlyMap<string, Record<'args' | 'kwargs', readonly string[]>>;
}

export const getGroups = ({ node }: ServedNode): string[] => (node.info.hidden ? ['Hidden'] : []);

/** Creates the object from which VirtualClient builds its proxy of a node. */
export function createNodeRecord(served: ServedNode, members: NodeMembers): PyObject {
  const { node, parent, path } = served;
  const { kind, description } = node.info;
  const classes = CLASSES[parent ? kind : 'root'];
  const record = createDict({
    name: node.name,
    class: classes[0].split('.')[1],
    bases: [...classes, '_Node.Node'].map((name) => `<class 'pyrogue.${name}'>`),
    description,
    groups: getGroups(served),
    path,
    expand: !parent,
    guiGroup: null,
    nodes: new Map(members.childNames.map((name) => [name, null])),
    props: members.propertyNames,
    funcs: new Map(Array.from(members.methods, ([name, signature]) => [name, createDict(signature)])),
  });
  return new PyObject(VIRTUAL_FACTORY, [record]);
}
