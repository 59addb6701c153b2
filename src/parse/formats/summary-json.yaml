# What rftop itself writes about a directory of neuron-profile summaries. Their table is read as the Job's own is.
name: summary-json

rules:
  - name: summaries-left-out
    event: note
    starts: '[rftop] left out: '
    pattern: '^\[rftop\] left out: (?<text>.*)'
    set: {kind: limit}
