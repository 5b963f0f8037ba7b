"""Times Rogue on one workload of docs/performance.md and prints one JSON object.

Needs a Python that can import pyrogue. Usage: rogue_peer.py WORKLOAD [SIZE]
"""
import json
import os
import resource
import socket
import subprocess
import sys
import tempfile
import time

import pyrogue as pr
import rogue.interfaces.memory as memory
import rogue.interfaces.stream as stream
import rogue.protocols.batcher as batcher
import rogue.protocols.srp as srp
import rogue.utilities.fileio as fileio

WORDS_PER_DEVICE = 50


def seconds(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def rate(step, count):
    def loop():
        for i in range(count):
            step(i)
    return round(count / min(seconds(loop) for _ in range(3)))


def wide_tree(bus, fields):
    """Devices of 50 adjacent words, two 16-bit read-write fields a word, 4 KiB apart."""
    root = pr.Root(name='Root', pollEn=False, timeout=5.0)
    for d in range(fields // (2 * WORDS_PER_DEVICE)):
        device = pr.Device(name=f'Dev{d}', offset=d * 0x1000, memBase=bus)
        for f in range(2 * WORDS_PER_DEVICE):
            device.add(pr.RemoteVariable(name=f'Field{f}', offset=f // 2 * 4, bitOffset=f % 2 * 16, bitSize=16))
        root.add(device)
    return root


def access(_):
    root = pr.Root(name='Root', pollEn=False)
    device = pr.Device(name='Dev', memBase=memory.Emulate(4, 0x1000))
    device.add(pr.RemoteVariable(name='Checked', offset=0, bitSize=32))
    root.add(device)
    checked = device.Checked
    with root, root.updateGroup():
        return {
            'get_per_s': rate(lambda i: checked.get(), 50_000),
            'set_verified_per_s': rate(checked.set, 50_000),
        }


def tree(fields):
    began = time.perf_counter()
    with wide_tree(memory.Emulate(4, 0x1000), fields) as root, tempfile.TemporaryDirectory() as folder:
        built = time.perf_counter() - began
        config = os.path.join(folder, 'config.yml')
        return {
            'build_s': built,
            'read_all_s': min(seconds(root.ReadAll) for _ in range(3)),
            'save_s': seconds(lambda: root.SaveConfig(config)),
            'load_s': seconds(lambda: root.LoadConfig(config)),
            'peak_mb': resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        }


def first_read(fields):
    with wide_tree(memory.Emulate(4, 0x1000), fields) as root:
        print(root.Dev0.Field0.get(), flush=True)
        os._exit(0)


def start(fields):
    """A whole process, from launch to its first value."""
    command = [sys.executable, __file__, 'first_read', str(fields)]
    return {'start_s': min(seconds(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(5))}


def serve(port):
    """An SRPv3 endpoint behind the TCP stream bridge, until standard input closes."""
    bridge, endpoint = stream.TcpServer('127.0.0.1', port), srp.SrpV3Emulation()
    bridge == endpoint
    print('{}', flush=True)
    sys.stdin.read()
    os._exit(0)


def wire(fields):
    with socket.socket() as probe:
        probe.bind(('127.0.0.1', 0))
        port = probe.getsockname()[1]
    server = subprocess.Popen([sys.executable, __file__, 'serve', str(port)], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    while server.stdout.readline().strip() not in (b'{}', b''):
        pass
    bridge, bus = stream.TcpClient('127.0.0.1', port), srp.SrpV3()
    bus == bridge
    time.sleep(0.5)
    with wide_tree(bus, fields) as root:
        field = root.Dev0.Field0
        result = {'get_per_s': rate(lambda i: field.get(), 3000), 'read_all_s': min(seconds(root.ReadAll) for _ in range(3))}
    server.stdin.close()
    return result


def encoder_event():
    """One super-frame as the encoder board sends it: a 32-byte event header and the 8-byte encoder word."""
    def sub_frame(dest, size):
        return bytes(size) + size.to_bytes(4, 'little') + bytes([dest, 2, 0, 2])
    return bytes([0x21, 0, 0, 0, 0, 0, 0, 0]) + sub_frame(0, 32) + sub_frame(2, 8)


class Positions(stream.Slave):
    total = 0

    def _acceptFrame(self, frame):
        if frame.getChannel() == 2:
            self.total += int.from_bytes(frame.getBa()[:4], 'little', signed=True)


def events(count):
    """Replays a data file through the unbatcher: into a script that reads positions, and in C++ alone into a file."""
    def replay(source, sink):
        reader, splitter = fileio.StreamReader(), batcher.SplitterV1()
        reader >> splitter >> sink
        return round(count / seconds(lambda: (reader.open(source), reader.closeWait())))

    with tempfile.TemporaryDirectory() as folder:
        source, event = os.path.join(folder, 'in.dat'), encoder_event()
        with open(source, 'wb') as out:
            out.write(((len(event) + 4).to_bytes(4, 'little') + bytes(4) + event) * count)
        writer = fileio.StreamWriter()
        writer.setBufferSize(1 << 20)
        writer.open(os.path.join(folder, 'out.dat'))
        result = {'to_script_per_s': replay(source, Positions()), 'to_file_per_s': replay(source, writer.getChannel(0))}
        assert writer.getFrameCount() == 2 * count, writer.getFrameCount()
        return result


if __name__ == '__main__':
    workload = {job.__name__: job for job in (access, tree, start, first_read, wire, serve, events)}[sys.argv[1]]
    print(json.dumps(workload(int(sys.argv[2]) if len(sys.argv) > 2 else 0)), flush=True)
    os._exit(0)
