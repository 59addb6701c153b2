# StreamDiffusionV2's Neuron pipeline, and its Jobs. The banners, provenance box and engine table that they share with
# Rolling Forcing are read by that format's rules. Every rank logs, with no label, but only rank 0 prints blocks.
name: stream-diffusion

# A render Job keeps its whole log in its run directory.
files:
  run.log: {}

rules:
  # ---- The pipeline ----
  - name: sd-block
    event: sd_block
    keyword: 'ms E2E='
    pattern: '\bBlock (?<index>\d+): DiT=(?<dit_ms>[\d.]+)ms VAE=(?<vae_ms>[\d.]+)ms E2E=[\d.]+ms = (?<fps>[\d.]+) fps \((?<frames>\d+) frames\)'
  - name: sd-launch
    event: sd_launch
    keyword: 'ed: rank=0/'
    pattern: 'inference_neuron INFO Distributed initialized: rank=0/(?<ranks>\d+)'
  - name: sd-warmup-run
    event: sd_clip
    keyword: 'up run '
    pattern: 'inference_neuron INFO (?<text>Warmup run \d+/(?<total>\d+).*)'
    set: {kind: warmup}
  - name: sd-benchmark-run
    event: sd_clip
    keyword: 'rk run '
    pattern: 'inference_neuron INFO (?<text>Benchmark run \d+/(?<total>\d+))'
    set: {kind: clean}
  - name: sd-rendered
    event: sd_result
    keyword: '+anchor: '
    pattern: 'inference_neuron INFO T5\+anchor: \d+ms, DiT stream: '
    set: {state: last}
  - name: sd-built
    event: sd_result
    starts: built=
    pattern: '^(?<name>built)=(?<value>[\d.]+)(?<unit>s)$'
  - name: sd-steady-state
    event: sd_result
    starts: steady_state_fps=
    pattern: '^steady_state_fps=(?<fps>[\d.]+) block_median_ms=(?<value>[\d.]+)$'
    set: {name: block_median, unit: ms, state: last}
  - name: sd-clip-median
    event: sd_result
    starts: median=
    pattern: '^median=(?<value>[\d.]+)ms throughput=[\d.]+ frame/s$'
    set: {name: clip_median, unit: ms}
    continue: true
  - name: sd-throughput
    event: sd_result
    starts: median=
    pattern: '^median=[\d.]+ms throughput=(?<value>[\d.]+) frame/s$'
    set: {name: throughput, unit: frames/s, state: last}

  # ---- The results box ----
  - name: sd-box-blocks
    event: sd_result
    starts: '│  Blocks measured:'
    pattern: 'measured: +(?<blocks>\d+) '
  - name: sd-box-steady-state
    event: sd_result
    starts: '│  STEADY-STATE FPS'
    pattern: '^│  (?<name>[^:]+): +(?<value>(?<fps>[\d.]+)) frames/sec'
    set: {unit: frames/s}
  - name: sd-box-rate
    event: sd_result
    starts: ['│  OVERALL FPS', '│  STREAMING FPS', '│  VAE decode FPS']
    pattern: '^│  (?<name>[^:]+): +(?<value>[\d.]+) frames/sec'
    set: {unit: frames/s}
  - name: sd-box-row
    event: sd_result
    starts: ['│  Num frames', '│  Benchmark runs', '│  Compilation time', '│  T5+anchor time', '│  DiT/block',
             '│  VAE/batch time', '│  Block E2E', '│  Total time', '│  Time-to-first-frame', '│  Real-time ratio']
    pattern: '^│  (?<name>[^:]+): *(?<value>[\d.]+)(?<unit>[sx]?) '
  - name: sd-early-block-time
    event: sd_result
    starts: 'Avg DiT/block time:'
    pattern: '^(?<name>[^:]+): +(?<value>[\d.]+) (?<unit>ms)$'
  - name: sd-early-fps
    event: sd_result
    starts: 'End-to-end FPS:'
    pattern: '^(?<name>[^:]+): +(?<value>[\d.]+)$'
    set: {unit: frames/s, state: last}

  # ---- The Jobs ----
  - name: sd-render
    event: pass
    starts: '=== rendering ['
    pattern: '^=== (?<title>rendering \[[^]]*\]): '
    set: {label: render}
  - name: sd-system-trace
    event: pass
    starts: '=== [profiler] system-trace'
    pattern: '\] (?<title>.*?) ===$'
    set: {kind: profiled}
  - name: sd-run-dir
    event: artifacts
    starts: '=== copying /'
    pattern: ' -> (?<path>/\S*[^\s/])/? \(S3, end of job\) ===$'
    continue: true
  - name: sd-archive
    event: phase
    starts: '=== copying /'
    pattern: '^=== (?<title>copying .*) \(S3, end of job\) ===$'
    set: {label: archive}
  - name: sd-done
    event: done
    starts: ['=== DONE. contents of ', 'Saved: /', persist skipped]
    pattern: '^(?:=== DONE|Saved: \S+_results\.tar\.gz$|persist skipped$)'
  - name: sd-no-frames
    event: failure
    keyword: '] NO frames in '
    pattern: '^\[[^]]*\] NO frames in \S+ .*mp4 not written$'
    set: {role: marker}
