// Converts the devices and RemoteVariables of a pyrogue class to an unfolded map.
import { InputError, asScampError } from '../../tree/base/errors.ts';
import validateMap from '../../tree/config/map.schema.yml';
import { createField, type FieldSpec } from '../../tree/config/user-field.ts';
import { getWordCount } from '../../tree/model/codec.ts';
import { convertVariable } from './convert-variable.ts';
import type { ChildDescription, ClassDescription, DeviceDescription, RemoteDescription } from './description.ts';
import { selectMapLink } from './links.ts';
import type { MapDocument, MapNode, Omission } from './map-node.ts';
import { joinPath } from './walk.ts';

const ADDRESS_SPACE_BYTES = 2 ** 32;
const { $defs } = validateMap.schema as { $defs: Record<string, { pattern: string }> };
const NAME_PATTERN = new RegExp($defs.nodeName.pattern, 'u');

/** A property of a converted node that the user should review. */
export interface ReviewNote {
  readonly path: string;
  readonly message: string;
}

export interface Conversion {
  readonly map: MapDocument;
  readonly omissions: Omission[];
  readonly notes: ReviewNote[];
}

/** A device and its address in `space`, which is a link's index or the path of a proxy. */
interface DeviceLocation {
  readonly device: DeviceDescription;
  readonly space: number | string | undefined;
  readonly address: number;
}

/** The map keys that define a device's address, and the resulting address space and address. */
type Placement = Omit<DeviceLocation, 'device'> & { readonly keys: MapNode };

const formatHex = (number: number): string => `0x${number.toString(16)}`;

function assertConvertible(condition: unknown, reason: string): asserts condition {
  if (!condition) throw new InputError(reason);
}

/**
 * Returns the keys of `node` that are not inherited from `parent`. pyrogue copies a device's groups to its children.
 */
export function convertCommonKeys({ description, groups }: ChildDescription, parent?: DeviceDescription): MapNode {
  const hasNonInheritedGroup = (group: string): boolean => groups.includes(group) && !parent?.groups.includes(group);
  return {
    description: description.trim().replaceAll(/\s+/g, ' ') || undefined,
    hidden: hasNonInheritedGroup('Hidden') || undefined,
    config: hasNonInheritedGroup('NoConfig') ? false : undefined,
  };
}

const overridesTransactions = (device: DeviceDescription): boolean => device.overrides.includes('_doTransaction');

function assertDirectAccess(device: DeviceDescription): void {
  assertConvertible(!overridesTransactions(device), `${device.class} implements its transactions in Python`);
}

class DeviceConverter {
  readonly omissions: Omission[] = [];
  readonly notes: ReviewNote[] = [];
  private readonly locations = new Map<string, DeviceLocation>();
  private readonly exclusions: ReadonlyMap<string, string>;

  constructor(exclusions: ReadonlyMap<string, string>) {
    this.exclusions = exclusions;
  }

  convertChildren(location: DeviceLocation, devicePath: string): Record<string, MapNode> {
    const { device } = location;
    this.locations.set(devicePath, location);
    for (const method of ['writeBlocks', 'readBlocks'].filter((name) => device.overrides.includes(name)))
      this.notes.push({ path: devicePath, message: `The class overrides ${method}, which scamp does not run` });
    const nodes: Record<string, MapNode> = {};
    for (const child of device.nodes) {
      if (child.kind !== 'device' && (child.kind !== 'remote' || child.isCommand)) continue;
      const path = joinPath(devicePath, child.name);
      try {
        const exclusionReason = this.exclusions.get(path);
        if (exclusionReason) throw new InputError(exclusionReason);
        assertConvertible(NAME_PATTERN.test(child.name), 'its name is not valid in a path');
        const node =
          child.kind === 'device'
            ? this.convertDevice(child, location, path)
            : this.convertField(child, location, path);
        nodes[child.name] = { ...convertCommonKeys(child, device), ...node };
      } catch (error) {
        this.omissions.push({ path, reason: asScampError(error).reason });
      }
    }
    return nodes;
  }

  private convertDevice(device: DeviceDescription, parent: DeviceLocation, path: string): MapNode {
    assertDirectAccess(device);
    const { keys, ...location } = this.locateDevice(device, parent);
    const { address } = location;
    assertConvertible(address < ADDRESS_SPACE_BYTES, `its address ${formatHex(address)} exceeds 32 bits`);
    assertConvertible(address % 4 === 0, `its address ${formatHex(address)} is not a multiple of 4`);
    assertConvertible(keys.offset! >= 0, `its address ${formatHex(address)} is below its parent's`);
    if (!device.isEnabled)
      this.notes.push({
        path,
        message: 'Disabled in Rogue, so it has bulk: false. Remove that if the hardware is present',
      });
    const nodes = this.convertChildren({ device, ...location }, path);
    return { ...keys, bulk: device.isEnabled ? undefined : false, nodes };
  }

  private locateDevice({ memory, memoryOwner, offset }: DeviceDescription, parent: DeviceLocation): Placement {
    const createPlacement = (space: Placement['space'], address: number): Placement => {
      assertConvertible(space === parent.space, 'its memBase is on a different link from its parent');
      return { space, address, keys: { offset: address - parent.address } };
    };
    // convertLinks assigns the address of a device whose memBase is a memory link.
    if (typeof memory === 'number') return { space: memory, address: offset, keys: { offset } };
    if (memory === null) {
      assertDirectAccess(parent.device);
      return createPlacement(parent.space, parent.address + offset);
    }
    const owner = typeof memoryOwner === 'string' ? this.locations.get(memoryOwner) : undefined;
    assertConvertible(owner, `it is behind ${memory}, which is implemented in Python`);
    if (owner.device.class === memory && !overridesTransactions(owner.device))
      return createPlacement(owner.space, owner.address + offset);
    assertConvertible(
      owner.device.class === 'AxiLiteMasterProxy',
      `it is behind the proxy of ${owner.device.class}, which is implemented in Python`,
    );
    const proxyOffset = createPlacement(owner.space, owner.address).keys.offset!;
    assertConvertible(typeof parent.space !== 'string', 'its proxy is behind another proxy');
    const proxy = { type: 'axi-lite', offset: proxyOffset } as const;
    return { space: memoryOwner!, address: offset, keys: { offset, proxy } };
  }

  private convertField(variable: RemoteDescription, { device, address }: DeviceLocation, path: string): MapNode {
    assertDirectAccess(device);
    const addNote = (message: string): void => void this.notes.push({ path, message });
    const field = convertVariable(variable, (mistake) => addNote(`Class definition error: ${mistake}`));
    const spec = Object.entries({ ...field, reset: field.reset?.toString() }).filter(
      ([, value]) => value !== undefined,
    );
    const definition = createField(Object.fromEntries(spec) as FieldSpec, variable.name);
    assertConvertible(
      address + definition.offset + 4 * getWordCount(definition) <= ADDRESS_SPACE_BYTES,
      'its address exceeds 32 bits',
    );
    if (field.bulk === false)
      addNote('bulkOpEn=False, so it has bulk: false. If a read has a side effect, declare its kind');
    // Loading a configuration in Rogue writes a block only if one of its variables has bulkOpEn.
    const isBulkBlock =
      variable.isBulk ||
      device.nodes.some((other) => other.kind === 'remote' && other.isBulk && other.offset === variable.offset);
    if (!isBulkBlock && variable.mode !== 'RO') field.config = false;
    if (variable.default !== null && variable.mode !== 'RO')
      addNote('Rogue writes its default value with the first write of its block. scamp writes only what you set');
    if (field.access === 'wo' && field.reset === undefined)
      addNote('Write-only with no valid default, so it must be set before or with the other fields of its word');
    return field;
  }
}

/** Converts a class description to an unfolded map. `exclusions` maps the path of each node to omit to the reason. */
export function convertClass(
  description: ClassDescription,
  exclusions: ReadonlyMap<string, string> = new Map(),
): Conversion {
  const top = description.node;
  if (top.offset % 4 !== 0)
    throw new InputError(`The offset of ${top.class} must be a multiple of 4; received ${formatHex(top.offset)}.`);
  const converter = new DeviceConverter(exclusions);
  const location = { device: top, space: selectMapLink(description), address: top.offset };
  const nodes = converter.convertChildren(location, '');
  const name = top.name.replaceAll(/\W+/g, '_').replace(/^[\d_]+|_$/g, '') || 'Root';
  const map = { name, ...convertCommonKeys(top), hidden: undefined, nodes };
  return { map, omissions: converter.omissions, notes: converter.notes };
}
