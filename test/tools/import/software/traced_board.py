"""A device with one software node of each kind that the importer translates or must omit."""
import math
import time
from time import sleep

import pyrogue as pr
import pyrogue.interfaces
import pyrogue.protocols
import rogue.interfaces.stream


class Calibration:
    def __init__(self, gain):
        self.gain = gain


class Board(pr.Device):
    def __init__(self, calibration, output_path, **kwargs):
        super().__init__(**kwargs)
        self.stream = rogue.interfaces.stream.Master()
        self.add(pr.RemoteVariable(name='Raw', offset=0, bitSize=16))
        self.add(pr.RemoteVariable(name='Mode', offset=4, bitSize=2, enum={0: 'Idle', 1: 'Run'}))
        self.add(pr.RemoteCommand(name='Fire', offset=4, bitOffset=8, bitSize=1, function=pr.RemoteCommand.toggle))
        self.add(pr.RemoteCommand(name='Load', offset=8, bitSize=8, function=pr.RemoteCommand.setArg))
        self.add(pr.LinkVariable(name='Volts', dependencies=[self.Raw], linkedGet=lambda: self.Raw.value() * calibration.gain,
                                 linkedSet=lambda value: self.Raw.set(int(value / calibration.gain))))
        for name, getter in {
            'Signed': lambda: pr.twosComplement(self.Raw.get() & 0xFFF, 12),
            'Decibels': lambda: 10 * math.log10(self.Raw.get()) if self.Raw.get() else float('-inf'),
            'Version': lambda: f'v{self.Raw.get() >> 8}.{self.Raw.get() & 0xFF:02x}',
            'Age': lambda: time.time() - self.Raw.get(),
            'Typed': lambda: self.Raw.get() + isinstance(self.Raw.get(), int),
        }.items():
            self.add(pr.LinkVariable(name=name, dependencies=[self.Raw], linkedGet=getter))

        @self.command()
        def Restart():
            if self.Mode.get() == 0:
                self.Mode.setDisp('Run')
            sleep(0.25)
            self.Fire()

        @self.command()
        def Save():
            self.Fire()
            with open(output_path, 'w') as file:
                file.write('saved')

        @self.command()
        def Send():
            self.Fire()
            self.stream._sendFrame(self.stream._reqFrame(4, True))

        @self.command()
        def Report():
            self.Fire()
            print(self.Raw.get())

        @self.command()
        def Poll():
            self.Fire()
            while self.Raw.get():
                sleep(0.1)

    def countReset(self):
        self.Fire()


class SerialRoot(pr.Root):
    def __init__(self, device_path):
        super().__init__()
        self.addInterface(pyrogue.interfaces.ZmqServer(root=self, addr='127.0.0.1', port=0))
        self.add(pr.Device(name='Board', memBase=pyrogue.protocols.UartMemory(device_path, 9600)))
