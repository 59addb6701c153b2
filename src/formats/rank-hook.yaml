# What the hook of --instrument writes to the container's log when a rank exits, so that it is there with nobody attached.
name: rank-hook
rules:
  - name: rank-samples
    event: samples
    starts: '[rftop] samples '
    pattern: '^\[rftop\] samples (?<text>\{.*)'
