"""Reads batches of sub-frames as JSON, combines each with Rogue's CombinerV2, and splits it with its SplitterV2."""
import json
import sys

import rogue.interfaces.stream as stream
import rogue.protocols.batcher as batcher


class Collector(stream.Slave):
    def __init__(self):
        super().__init__()
        self.frames = []

    def _acceptFrame(self, frame):
        data = bytearray(frame.getPayload())
        frame.read(data, 0)
        flags = frame.getFirstUser() | frame.getLastUser() << 8
        self.frames.append({"data": data.hex(), "dest": frame.getChannel(), "flags": flags})


source = stream.Master()
combiner = batcher.CombinerV2()
splitter = batcher.SplitterV2()
super_frames = Collector()
sub_frames = Collector()
source >> combiner >> super_frames
combiner >> splitter >> sub_frames

for batch in json.load(sys.stdin):
    for sub_frame in batch:
        data = bytearray.fromhex(sub_frame["data"])
        frame = source._reqFrame(len(data), True)
        frame.write(data, 0)
        frame.setChannel(sub_frame["dest"])
        frame.setFirstUser(sub_frame["flags"] & 0xFF)
        frame.setLastUser(sub_frame["flags"] >> 8)
        source._sendFrame(frame)
    combiner.sendBatch()

print(json.dumps({"superFrames": [frame["data"] for frame in super_frames.frames], "subFrames": sub_frames.frames}))
