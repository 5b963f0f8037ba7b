"""Loads and saves configurations with Rogue, on the tree that test/support/config-bank.ts describes as a map.

Usage: rogue_config.py load NAME... prints, for each name, the register values that are not 0, or null on an error.
       rogue_config.py save NAME FILE... loads NAME, then saves a state file under each FILE.
"""
import json
import logging
import sys

import pyrogue as pr
import pyrogue.interfaces.simulation


class ErrorCounter(logging.Handler):
    """Rogue reports an unknown key only in its log."""

    error_count = 0

    def emit(self, record):
        self.error_count += record.levelno >= logging.ERROR


def create_root():
    root = pr.Root(name='Root', pollEn=False)
    memory = pyrogue.interfaces.simulation.MemEmulate()
    root.addInterface(memory)
    bank = pr.Device(name='Bank', memBase=memory)
    bank.add(pr.RemoteVariable(name='Gain', offset=0, numValues=4, valueBits=32, valueStride=32, bitSize=128))
    bank.add(pr.RemoteVariable(name='Count', offset=0x10))
    bank.add(pr.RemoteVariable(name='Trim', offset=0x14, base=pr.Int))
    bank.add(pr.RemoteVariable(name='Lit', offset=0x18, bitSize=1, base=pr.Bool))
    bank.add(pr.RemoteVariable(name='Mode', offset=0x1c, bitSize=2, enum={0: 'Dark', 1: 'Slow', 2: 'Fast', 3: '1'}))
    bank.add(pr.RemoteVariable(name='Scale', offset=0x20, base=pr.Float))
    bank.add(pr.RemoteVariable(name='Wide', offset=0x28, bitSize=64))
    for index in range(4):
        bank.add(pr.RemoteVariable(name=f'Tap[{index}]', offset=0x40 + 4 * index))
        channel = pr.Device(name=f'Channel[{index}]', offset=0x100 + 0x10 * index)
        channel.add(pr.RemoteVariable(name='Delay', offset=0))
        channel.add(pr.RemoteVariable(name='Width', offset=4))
        bank.add(channel)
    root.add(bank)
    return root


def read_values(root):
    values = {}
    for variable in root.variableList:
        if isinstance(variable, pr.RemoteVariable):
            path = variable.path.removeprefix('Root.Bank.')
            value = variable.get()
            if variable.name == 'Gain':
                values.update({f'{path}[{index}]': int(element) for index, element in enumerate(value)})
            else:
                values[path] = value
    return {path: float(value) for path, value in values.items() if value != 0}


def load_values(root, name, errors):
    for variable in root.variableList:
        if isinstance(variable, pr.RemoteVariable):
            variable.set([0] * 4 if variable.name == 'Gain' else variable.nativeType(0))
    errors.error_count = 0
    try:
        root.LoadConfig(name)
    except Exception:  # noqa: BLE001
        errors.error_count += 1
    # Enabling a device writes nothing, and reading discards the values that were staged in it.
    for channel in root.Bank.Channel.values():
        channel.enable.set(True)
    root.ReadAll()
    return None if errors.error_count else read_values(root)


def main(operation, *names):
    errors = ErrorCounter()
    logging.getLogger('pyrogue').addHandler(errors)
    with create_root() as root:
        if operation == 'load':
            result = [load_values(root, name, errors) for name in names]
        else:
            result = load_values(root, names[0], errors)
            for file in names[1:]:
                root.SaveState(file)
    print('RESULT', json.dumps(result))


main(*sys.argv[1:])
