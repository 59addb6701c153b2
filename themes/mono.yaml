# No colour. Every theme looks like this on a terminal that has none, and under NO_COLOR.
roles:
  text: plain
  dim: dim
  title: bold
  heading: bold
  value: bold
  accent: bold
  border: dim
  key: bold
  tab: bold reverse
  selection: reverse
  match: bold underline
  good: plain
  warn: bold
  bad: bold
  dit: plain
  vae: plain
  fps: plain
  median: bold
  baseline: plain
  band: dim
  axis: dim
  cursor: bold
  tensor: plain
  gpsimd: plain
  vector: plain
  dma: plain
  mixed: plain
  overhead: bold
  compute: plain
  heat-1: dim
  heat-2: plain
  heat-3: plain
  heat-4: bold
  heat-5: bold
