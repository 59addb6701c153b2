# Benchmarks that print a line of `key=value` figures for each set-up, and their steps' exit codes.
name: results

rules:
  - name: step-exit
    event: failure
    starts: exit=
    keyword: [' exit=1', ' exit=2', ' exit=3', ' exit=4', ' exit=5', ' exit=6', ' exit=7', ' exit=8', ' exit=9']
    pattern: '^(?:(?:[\w.:\[\]-]+ ){0,3}|[A-Z]*RESULT .* )exit=(?<code>[1-9]\d{0,2})(?: |$)'
    set: {role: exit}
    continue: true
  - name: result
    event: result
    starts: ['RESULT ', 'RESULT: ']
    pattern: '^RESULT:? (?<text>.*?)(?: +\| .*)?$'
  - name: result-of-a-part
    event: result
    starts: 'VAERESULT '
    pattern: '^VAERESULT (?<name>\S+(?: (?!VAE_ms)\S+)?) (?<text>VAE_ms=.*?)(?: +\| .*)?$'
  - name: request-result
    event: result
    starts: 'REQ '
    pattern: '^REQ (?<name>[^\s:]+): (?<text>.*TTFT=.*)'
  - name: timed-run
    event: result
    keyword: [' DONE: denoise=', 'Warm run:  ']
    pattern: '^(?!\+).*?(?:(?<name>Run \d+)/\d+ DONE|(?<name>Warm run)): +(?<text>denoise=.*)'
  - name: clean-seconds-a-step
    event: result
    starts: 'CLEAN s/step per run: '
    pattern: ' = (?<value>[\d.]+|N/A) s/step'
    set: {name: CLEAN, label: s/step}
  - name: steady-latency
    event: result
    starts: 'steady state: median '
    pattern: '^(?<name>steady state): (?<label>median) (?<value>[\d.]+) (?<unit>ms) over '
  - name: stages-total
    event: result
    starts: '[STAGE] total: '
    pattern: '^\[STAGE\] (?<label>total): (?<value>[\d.]+) (?<unit>ms)'
    set: {name: all stages}
  - name: stage-time
    event: metric
    starts: '[STAGE] '
    pattern: '^\[STAGE\] (?<name>[^:]{1,60}): (?<value>[\d.]+) (?<unit>ms) over '
    set: {better: lower}
  - name: generation-time
    event: metric
    starts: '[BENCH] GEN run'
    pattern: '^\[BENCH\] (?<name>GEN) run\d+ time: (?<value>[\d.]+) (?<unit>ms) +\((?!compile)'
    set: {better: lower}
  - name: results-archive
    event: artifacts
    starts: 'ARCHIVE: '
    pattern: '^ARCHIVE: (?<path>/\S+)'
  - name: benchmark-done
    event: done
    starts: [SWEEP COMPLETE, '══']
    pattern: '^(?:SWEEP COMPLETE|(?:═)+ RUN DONE )'
  - name: kept-alive
    event: training
    general: true
    keyword: [alive, ALIVE, leeping]
    pattern: '(?i)^(?!\+).*(?:\bkeep(?:ing)?[ -](?:(?:the )?(?:pod|container) )?alive\b|\b(?:pod|container) (?:is |stays |kept |will stay )+alive|^sleeping (?:for )?(?:\d{3,} ?s|\d+ ?h))'
    set: {state: finished}
  - name: traced-sleep
    event: training
    starts: '+ sleep '
    pattern: '^\+ sleep (?:[3-9]\d\d|\d{4,}|\d+[hd]|infinity)$'
    set: {state: finished}
