"""A small Rogue application on loopback. Arguments: the base port, and `small`, `changed` or `large`."""

import sys
import time

import numpy as np
import pyrogue as pr
import pyrogue.interfaces.simulation


class Board(pr.Device):
    def __init__(self, is_changed=False, **kwargs):
        super().__init__(description="A test board", **kwargs)

        def add_register(name, offset, **options):
            self.add(pr.RemoteVariable(name=name, offset=offset, **options))

        add_register("Scratch", 0x0, bitSize=32, description="A scratch register")
        add_register("Wide", 0x10, bitSize=96)
        add_register("Signed", 0x20, bitSize=16, base=pr.Int, units="mm")
        add_register("Gain", 0x24, bitSize=32, base=pr.Float)
        add_register("Precise", 0x28, bitSize=64, base=pr.Double)
        add_register("Mode", 0x30, bitSize=2, enum={0: "Off", 1: "Slow", 3: "Fast"})
        add_register("Flag", 0x34, bitSize=1, base=pr.Bool)
        add_register("Status", 0x38, bitSize=32, mode="RO")
        add_register("Fifo", 0x3C, bitSize=32, mode="RO", bulkOpEn=False)
        add_register("Label", 0x40, bitSize=64, base=pr.String)
        add_register("Table", 0x50, bitSize=128, numValues=4, valueBits=12, valueStride=32)
        add_register("Long", 0x60, bitSize=128, numValues=2, valueBits=64, valueStride=64)
        add_register("Temperature", 0x70, bitSize=8, disp="{}", highWarning=60, highAlarm=80, pollInterval=1)
        add_register("Limited", 0x74, bitSize=8, minimum=0, maximum=10)
        add_register("Ratio", 0x78, bitSize=16, base=pr.Fixed(16, 8))
        if not is_changed:
            add_register("Removed", 0x7C, bitSize=32)
        self.add(pr.LocalVariable(name="Count", value=0))
        self.add(pr.LocalVariable(name="Samples", value=np.zeros(3)))
        self.add(pr.LocalVariable(name="Options", value={"depth": 1}))
        self.add(
            pr.LinkVariable(
                name="Doubled",
                mode="RO",
                dependencies=[self.Scratch],
                linkedGet=lambda read: 2 * self.Scratch.get(read=read),
            )
        )
        self.add(pr.LinkVariable(name="FifoAlias", variable=self.Fifo))
        self.add(pr.LocalCommand(name="Sleep", value=0.0, function=lambda arg: time.sleep(arg) or "done"))
        self.add(pr.LocalCommand(name="Increment", value=0, function=lambda arg: arg + 1))
        self.add(pr.LocalCommand(name="Fail", function=self.raise_error))

    def raise_error(self):
        raise ValueError("bad \x1b[2J value")


port = int(sys.argv[1])
variant = sys.argv[2]
root = pr.Root(name="Top", pollEn=True)
memory = pr.interfaces.simulation.MemEmulate()
root.addInterface(memory)
root.add(Board(name="Board", memBase=memory, is_changed=variant == "changed"))
root.add(Board(name="Spare", memBase=memory, offset=0x1000, enabled=False))
for lane_index in range(100 if variant == "large" else 0):
    lane = pr.Device(name=f"Lane[{lane_index}]", memBase=memory, offset=0x10000 + 0x1000 * lane_index)
    for index in range(100):
        lane.add(pr.RemoteVariable(name=f"Register{index}", offset=4 * index, bitSize=32))
    root.add(lane)
root.addInterface(pr.interfaces.ZmqServer(root=root, addr="127.0.0.1", port=port))
with root:
    print("ready", flush=True)
    sys.stdin.read()
