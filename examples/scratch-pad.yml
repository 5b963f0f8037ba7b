# A sequence. `scamp run` runs it, and `scamp hil` takes it as a test.
parameters: { pattern: 0x5a5a5a5a }
needs: [timing]
steps:
  - set: { Encoder.Core.AxiVersion.ScratchPad: '${pattern}' }
  - expect: Encoder.Core.AxiVersion.ScratchPad
    equals: '${pattern}'
  - expect: Encoder.App.TimingRx.TimingFrameRx.FidCount
    rate: { min: 900000, max: 960000 }
    over: 1s
finally:
  - set: { Encoder.Core.AxiVersion.ScratchPad: 0 }
