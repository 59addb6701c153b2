# MLPerf's logging library: a JSON record after a marker, anywhere in a line.
name: mllog

rules:
  - name: mllog-record
    event: mllog
    keyword: ':::MLLOG'
    pattern: '(?<text>:::MLLOG +\{.*)'
