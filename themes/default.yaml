# The terminal's own text and background, with middle tones that can be read on dark and on light.
# A list gives looks for ever poorer terminals. See rftop-themes(5).
roles:
  text: plain
  dim: [244, dim]
  title: bold
  heading: [bold 244, bold]
  value: bold
  accent: [32, cyan]
  border: [242, dim]
  key: [bold 32, bold cyan]
  tab: [bold 231 on 25, bold reverse]
  selection: [231 on 24, reverse]
  match: [16 on 220, black on yellow]
  good: [35, green]
  warn: [172, yellow]
  bad: [bold 167, bold red]
  dit: [33, cyan]
  vae: [134, magenta]
  fps: [35, green]
  median: [172, yellow]
  baseline: plain
  band: [60, bright-blue, bold blue]
  axis: [244, dim]
  cursor: bold
  tensor: [35, green]
  gpsimd: [172, yellow]
  vector: [134, magenta]
  dma: [33, cyan]
  mixed: [244, plain]
  overhead: [172, yellow]
  compute: [35, green]
  heat-1: [32, bright-blue, bold blue]
  heat-2: [36, cyan]
  heat-3: [142, green]
  heat-4: [172, yellow]
  heat-5: [160, red]
