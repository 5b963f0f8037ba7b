# A bench with one encoder that makes its own timing.
boards:
  Encoder: { board: encoder-kcu105, link: 'pcie:/dev/datadev_0?lane=0' }
  Card: { board: kcu1500-pgp4, link: 'pcie:/dev/datadev_0' }
bench:
  timing: stand-alone
  stimulus: serial-stimulus.js
  loopback: ['Card.Lane[7]']
  firmware: { Encoder: 0x02030000 }
