"""A pyrogue application for the `imported` workload. As a program, it starts the Root with Rogue's defaults,
which have no initial read, and prints the seconds to its first value.
"""
import os
import sys
import time

import pyrogue as pr
import rogue.interfaces.memory as memory

CLASS_COUNT = 20
FIELDS_PER_DEVICE = 50


def create_device_class(class_index):
    def initialize(self, **kwargs):
        pr.Device.__init__(self, **kwargs)
        for index in range(FIELDS_PER_DEVICE):
            self.add(pr.RemoteVariable(
                name=f'Kind{class_index}Field{index}', description=f'Setting {index} of block kind {class_index}',
                offset=4 * index, bitSize=1 + index % 32, mode='RW' if index % 3 else 'RO'))
    return type(f'Kind{class_index}', (pr.Device,), {'__init__': initialize})


class Application(pr.Root):
    """`fields` fields on emulated memory, in devices of 20 classes."""

    def __init__(self, fields):
        super().__init__(name='Application')
        classes = [create_device_class(index) for index in range(CLASS_COUNT)]
        self.bus = memory.Emulate(4, 0x1000)
        for index in range(fields // FIELDS_PER_DEVICE):
            self.add(classes[index % CLASS_COUNT](name=f'Dev{index}', offset=0x1000 * index, memBase=self.bus))


if __name__ == '__main__':
    start_time = time.perf_counter()
    with Application(int(sys.argv[1])) as root:
        root.Dev0.Kind0Field1.get()
        print(time.perf_counter() - start_time, flush=True)
        os._exit(0)
