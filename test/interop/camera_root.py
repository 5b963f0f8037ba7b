"""A small application: a PCIe card, and a front-end board on each of two lanes."""
import pyrogue
import rogue.hardware.axi
import rogue.protocols.srp


class FrontEnd(pyrogue.Device):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.add(pyrogue.RemoteVariable(name='Gain', offset=0, bitSize=8))
        self.add(pyrogue.RemoteVariable(name='Mode', offset=0, bitOffset=8, bitSize=1, enum={0: 'Slow', 1: 'Fast'}))
        self.add(pyrogue.LocalVariable(name='Exposure', value='', localSet=lambda value: print(value)))


class CameraRoot(pyrogue.Root):
    def __init__(self):
        super().__init__()
        self.InitAfterConfig._default = True
        self.add(FrontEnd(name='Card', memBase=rogue.hardware.axi.AxiMemMap('/dev/datadev_0')))
        for lane in range(2):
            srp = rogue.protocols.srp.SrpV3()
            pyrogue.streamConnectBiDir(srp, rogue.hardware.axi.AxiStreamDma('/dev/datadev_0', 0x100 * lane, True))
            self.add(FrontEnd(name=f'Feb[{lane}]', memBase=srp))
        self.add(FrontEnd(name='Legacy', memBase=rogue.protocols.srp.SrpV0()))
        self.add(pyrogue.LocalVariable(name='RunState', mode='RO', value=False))

        @self.command()
        def StartRun():
            self.Card.Gain.set(1)
            self.RunState.set(True)
