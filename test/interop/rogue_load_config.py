"""Loads configuration files with Rogue's LoadConfig on mock memory, and compares the result with scamp's memory.

Standard input is JSON: {"source": the arguments of build_class, "loads": [{"file", "at", "fill", "memories", "omitted"}]}.
`memories` has scamp's written words by address space and address. `omitted` has the paths of the settings that scamp
skipped because the map lacks them, which Rogue then skips too. The file argv[1] receives one result for each load.
"""
import json
import os
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.join(os.path.dirname(__file__), '../../tools/import'))
import introspect
import numpy
import pyrogue

introspect.MAX_OPERATIONS = 10_000_000
# The kinds of memory that scamp's load never writes.
UNWRITTEN_KINDS = ('proxy', 'protocols.srp.SrpV0')


def list_disabled_paths(device):
    own_paths = [] if device['isEnabled'] else ['']
    return own_paths + [f"{child['name']}.{path}" for child in device['nodes'] if child['kind'] == 'device'
                        for path in list_disabled_paths(child)]


def find_memory(device):
    while not isinstance(device._getSlave(), introspect.MockMemory) and device.parent is not device.root:
        device = device.parent
    return device._getSlave()


def list_word_masks(variable):
    for bit_offset, bit_size in zip(variable.bitOffset, variable.bitSize):
        start = 8 * variable._block.address + bit_offset
        for word_start in range(start - start % 32, start + bit_size, 32):
            low, high = max(start - word_start, 0), min(start + bit_size - word_start, 32)
            yield word_start // 8, (1 << high) - (1 << low)


def compare_load(source, file, at, fill, memories, omitted):
    description = introspect.build_class(**source)
    root = introspect.root
    # An application reads every register at start-up. build_class enabled every device, so the defaults are restored.
    introspect.fill_word = None
    introspect.pattern = numpy.array([fill], '<u4')
    root.readBlocks(recurse=True)
    root.checkBlocks(recurse=True)
    for path in list_disabled_paths(description['node']):
        introspect.find_node(path).enable.set(False)
    for path in omitted:
        parent_path, _, key = path.rpartition('.')
        for node in introspect.find_node(parent_path).nodeMatch(key)[0]:
            node._setDict = lambda *args, **kwargs: None
    # scamp does not run Initialize after a load.
    root.initialize = lambda: None
    introspect.reset_memory()
    introspect.fill_word = lambda address: fill
    if at:
        root.setYaml(json.dumps({f'{root.name}.{at}': pyrogue.yamlToData(fName=file)}), False, ['RW', 'WO'])
    else:
        root.LoadConfig(file)

    words_by_link = {find_memory(introspect.find_node(name)).index: words for name, words in memories.items() if name}
    differences = set()
    for variable in root.variableList:
        if not isinstance(variable, pyrogue.RemoteVariable) or variable.mode == 'RO' or variable.isCommand:
            continue
        # Rogue writes back the bits that mock memory returns for a write-only variable. Firmware does not return them.
        if variable.mode == 'WO' and fill:
            continue
        memory = find_memory(variable.parent)
        if not isinstance(memory, introspect.MockMemory):
            continue
        actual_words = {} if memory.record['kind'] in UNWRITTEN_KINDS else words_by_link.get(memory.index, memories[''])
        for address, mask in list_word_masks(variable):
            expected = introspect.words.get((memory.index, address), fill) & mask
            actual = actual_words.get(str(address), fill) & mask
            if actual != expected:
                differences.add(f'{introspect.get_path(variable)}: expected {expected:#x}, actual {actual:#x}')
                break
    written_words = {(entry['link'], entry['address']) for entry in introspect.operations if entry['op'] == 'write'}
    return {'differences': sorted(differences), 'wordCount': len(written_words)}


request = json.load(sys.stdin)
with open(sys.argv[1], 'w') as output:
    json.dump([compare_load(request['source'], **load) for load in request['loads']], output)
os._exit(0)
