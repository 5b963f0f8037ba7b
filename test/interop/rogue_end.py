"""Real Rogue, as the other end of scamp's links and files. Usage: rogue_end.py ROLE ARGUMENT..."""
import json
import os
import sys
import time

import pyrogue as pr
import pyrogue.utilities.fileio
import rogue.interfaces.memory as memory
import rogue.interfaces.stream as stream
import rogue.protocols.packetizer
import rogue.protocols.rssi
import rogue.protocols.srp as srp
import rogue.protocols.udp

HOST = '127.0.0.1'


def rssi_stack(udp, is_server):
    rssi = (rogue.protocols.rssi.Server if is_server else rogue.protocols.rssi.Client)(udp.maxPayload() - 8)
    packets = rogue.protocols.packetizer.Core(True)
    udp == rssi.transport()
    rssi.application() == packets.transport()
    rssi._start()
    return [packets.application(0), rssi, packets, udp]


def serve(kind, port):
    if kind == 'tcp+mem':
        held = [memory.TcpServer(HOST, int(port)), memory.Emulate(4, 0x1000)]
        held[0] >> held[1]
    else:
        held = [stream.TcpServer(HOST, int(port))] if kind == 'tcp' else rssi_stack(rogue.protocols.udp.Server(int(port), False), True)
        held.append(srp.SrpV3Emulation())
        held[0] == held[-1]
    print('ready', flush=True)
    sys.stdin.read()


def encoder_root(bus):
    root, app, fmc = pr.Root(name='Root', pollEn=False, timeout=10.0), pr.Device(name='App'), pr.Device(name='Fmc', offset=0x80000000, memBase=bus)
    fmc.add(pr.RemoteVariable(name='Position', offset=0, base=pr.Int, mode='RO'))
    fmc.add(pr.RemoteVariable(name='AutoPosRst', offset=0x20, bitSize=1, base=pr.Bool))
    app.add(fmc)
    root.add(app)
    return root


def position(kind, port):
    if kind == 'tcp+mem':
        bus = memory.TcpClient(HOST, int(port))
    else:
        bus = srp.SrpV3()
        held = [stream.TcpClient(HOST, int(port))] if kind == 'tcp' else rssi_stack(rogue.protocols.udp.Client(HOST, int(port), False), False)
        bus == held[0]
        while kind == 'udp' and not held[1].getOpen():
            time.sleep(0.02)
    # Rogue drops what it sends before its socket has connected, and does not say when that is.
    time.sleep(1)
    with encoder_root(bus) as root:
        root.App.Fmc.AutoPosRst.set(True)
        print('result', root.App.Fmc.Position.get(), flush=True)
        os._exit(0)


def config(file):
    """Loads the file into a tree with one field of each kind, and saves it again."""
    root, device = pr.Root(name='Kinds', pollEn=False), pr.Device(name='Dev', memBase=memory.Emulate(4, 0x1000))
    device.add(pr.RemoteVariable(name='Plain', offset=0))
    device.add(pr.RemoteVariable(name='Signed', offset=4, base=pr.Int))
    device.add(pr.RemoteVariable(name='Flag', offset=8, bitSize=1, base=pr.Bool))
    device.add(pr.RemoteVariable(name='Mode', offset=12, bitSize=2, enum={0: 'Dark', 1: 'On', 2: '10 Hz'}))
    device.add(pr.RemoteVariable(name='Wide', offset=16, bitSize=64))
    device.add(pr.RemoteVariable(name='Real', offset=24, base=pr.Float))
    root.add(device)
    with root:
        root.LoadConfig(file)
        root.SaveConfig(file + '.again.yml')
        print('result', json.dumps({name: node.getDisp() for name, node in device.variables.items()}), flush=True)


def dat(file):
    sizes = [len(data) for _, data in pyrogue.utilities.fileio.FileReader(files=file).records()]
    print('result', json.dumps(sizes), flush=True)


{job.__name__: job for job in (serve, position, config, dat)}[sys.argv[1]](*sys.argv[2:])
os._exit(0)
