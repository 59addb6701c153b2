# torch-xla's metrics reports. A logger or a progress bar may put anything before a line, and other programs print
# "Value: 3" too, so these rules leave their lines for later ones; a value counts only under a metric's name.
name: torch-xla

rules:
  - name: xla-metric
    event: xla
    keyword: 'Metric: '
    pattern: '\bMetric: (?<name>\S+)$'
    set: {state: metric}
    continue: true
  - name: xla-samples
    event: xla
    keyword: 'TotalSamples: '
    pattern: '\bTotalSamples: (?<value>\d+)$'
    set: {state: samples}
    continue: true
  - name: xla-accumulator
    event: xla
    keyword: 'Accumulator: '
    pattern: '\bAccumulator: (?<value>\S+)$'
    set: {state: accumulator}
    continue: true
  - name: xla-percentiles
    event: xla
    keyword: 'Percentiles:'
    pattern: '\bPercentiles:(?<text>(?: [\d.]+%=.*)?)$'
    set: {state: percentiles}
    continue: true
  - name: xla-counter
    event: xla
    keyword: 'Counter: '
    pattern: '\bCounter: (?<name>\S+)$'
    set: {state: counter}
    continue: true
  - name: xla-value
    event: xla
    keyword: 'Value: '
    pattern: '\bValue: (?<value>-?\d+)$'
    set: {state: value}
    continue: true
  - name: xla-unused
    event: ignore
    starts: ['ValueRate: ', 'Rate: ', 'StdDev: ', '[MetricsData; ']
    pattern: '^(?:(?:Value)?Rate: \S+ / second|StdDev: \S+|\[MetricsData; step=\d+\])$'
