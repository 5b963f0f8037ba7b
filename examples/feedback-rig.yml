# An emulated rig whose group 0 triggers in timeslots 1 and 4.
boards:
  Encoder: { board: encoder-kcu105, link: 'sim:' }
  Tdet: { board: kcu1500-tdet, link: 'sim:' }
  Xpm: { board: xpm, link: 'sim:' }
groups:
  0: { rate: AC120Hz }
