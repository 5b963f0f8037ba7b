# Three emulated BPMs and the emulated encoder, at 120 Hz, to a listener on this host:
#   scamp feedback listen --bind 127.0.0.1:4586
#   scamp feedback send examples/feedback.yml
rig: feedback-rig.yml
pulses: Tdet
timeout: 6ms
fcom: { to: '127.0.0.1:4586' }
devices:
  - { name: 'BPMS:IN20:221', emulate: bpm }
  - { name: 'BPMS:LI21:131', emulate: bpm }
  - { name: 'BPMS:LI21:161', emulate: bpm }
  - { name: 'MONO:FEES:1', id: 0x10080008, encoder: Encoder, type: double, elements: [ANGLE], units: urad }
