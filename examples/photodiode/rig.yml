# The photodiode, triggered by the built-in XPM. For hardware, replace each `sim:` with the board's link.
boards:
  Diode: { board: board.ts, link: 'sim:' }
  Xpm: { board: xpm, link: 'sim:' }
groups:
  0: { rate: 10kHz }
bench:
  timing: fibre
