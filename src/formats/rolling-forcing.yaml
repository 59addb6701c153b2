# The Rolling Forcing pipeline, and the Job scripts that run it. rftop-formats(5) describes this language.
# Patterns see a line without its timestamp, rank label and indentation. The first that matches wins.
name: rolling-forcing

# The pass files that the Job writes with tee, in the order in which it writes them.
files:
  base_clean.txt: {kind: clean, side: baseline}
  warmup.txt: {kind: warmup}
  clean.txt: {kind: clean}
  clean_1440.txt: {kind: clean, side: sweep}
  profiled.txt: {kind: profiled}
  render.txt: {kind: other}
  e2e_run.log: {kind: other}
  base_fps.txt: {side: baseline}
  fps_1440.txt: {side: sweep}

rules:
  # ---- The pipeline ----
  - name: block
    event: block
    starts: block
    pattern: '^block\s+(?<index>\d+):\s*DiT\s+(?<dit_ms>[\d.]+) ms\s+VAE\s+(?<vae_ms>[\d.]+) ms\s+(?<frames>\d+) frames\s+(?<fps>[\d.]+) fps'
  - name: block-after-progress-bar
    event: block
    keyword: '  block '
    pattern: '(?:/s\]|/it\]|\.\.\.|\[rank(?<rank>\d+)\]) +block +(?<index>\d+): DiT +(?<dit_ms>[\d.]+) ms +VAE +(?<vae_ms>[\d.]+) ms +(?<frames>\d+) frames +(?<fps>[\d.]+) fps$'
  - name: t5
    event: stage
    starts: 'T5:'
    pattern: '^T5:\s+(?<ms>[\d.]+) ms'
    set: {kind: t5}
  - name: t5-flops
    event: stage
    starts: '[T5 ('
    pattern: '^\[T5 \(prompt (?<prompt>\d+)\)\] (?<ms>[\d.]+) ms \| (?<tflops>[\d.]+) TFLOPS \| MFU (?<mfu>[\d.]+)%(?: \(peak (?<peak>[\d.]+) TFLOPS @ (?<ranks>\d+) cores\))?'
    set: {kind: t5-flops}
  - name: video-flops
    event: stage
    starts: '[DiT+VAE ('
    pattern: '^\[DiT\+VAE \(prompt (?<prompt>\d+)\)\] (?<ms>[\d.]+) ms \| (?<tflops>[\d.]+) TFLOPS \| MFU (?<mfu>[\d.]+)%(?: \(peak (?<peak>[\d.]+) TFLOPS @ (?<ranks>\d+) cores\))?'
    set: {kind: video}
  - name: prompt
    event: prompt
    starts: '[prompt'
    pattern: '^\[prompt\s+(?<prompt>\d+)/(?<prompts>\d+)\]'
  - name: saved
    event: stage
    starts: 'Saved '
    pattern: '^Saved \S*prompt_(?<prompt>\d+)\.mp4$'
    set: {kind: saved}
  - name: loaded
    event: launch
    starts: 'Loaded '
    pattern: '^Loaded (?<prompts>\d+) prompts from'
  - name: building
    event: activity
    starts: 'Building '
    pattern: '^(?<text>Building (?:T5|DiT|VAE) [^.]*)'
  - name: profiler-started
    event: activity
    starts: Native Neuron profiler started
    pattern: '^(?<text>Native Neuron profiler started)'
  - name: profiler-stopped
    event: activity
    starts: Neuron profiler stopped
    pattern: '^'
    set: {kind: profiled}
  - name: sequence-length
    event: topology
    starts: '[SEQLEN CONFIRM]'
    pattern: 'frame_seq_length=(?<length>\d+)'
    set: {state: measured}
  - name: summary
    event: summary
    starts: [TFLOPS / MFU SUMMARY, TFLOPS report saved]
    pattern: '^TFLOPS (?:/ MFU SUMMARY$|report saved to )'
  - name: peak
    event: utilization
    starts: 'Peak hardware:'
    pattern: '^Peak hardware: (?<peak>[\d.]+) TFLOPS \w+ \((?<ranks>\d+) NeuronCores'
  - name: average
    event: utilization
    starts: 'Average: '
    pattern: '^Average: (?<tflops>[\d.]+) TFLOPS \| MFU (?<mfu>[\d.]+)%'
  - name: t5-row
    event: stage
    starts: 'T5 (prompt'
    pattern: '^T5 \(prompt (?<prompt>\d+)\)\s+(?<ms>\S+) ms\s+(?<tflops>\S+) TFLOPS\s+MFU\s+(?<mfu>\S+)%'
    set: {kind: t5-flops, state: summary}
  - name: video-row
    event: stage
    starts: 'DiT+VAE (prompt'
    pattern: '^DiT\+VAE \(prompt (?<prompt>\d+)\)\s+(?<ms>\S+) ms\s+(?<tflops>\S+) TFLOPS\s+MFU\s+(?<mfu>\S+)%'
    set: {kind: video, state: summary}
  - name: ranks-traceback
    event: traceback
    starts: '===== FULL TRACEBACK'
    pattern: '^(?:=+ FULL TRACEBACK \(rank (?<rank>\d+))?'
  - name: traceback-frame
    event: ignore
    starts: '===== END TRACEBACK'
    pattern: '^'
  - name: logging-error
    event: traceback
    starts: '--- Logging error'
    pattern: '^'
    set: {state: ignored}

  # ---- What `set -x` prints, and rftop's own markers ----
  - name: traced-launch
    event: command
    starts: '+'
    pattern: '^\++ (?:\S+=\S+ )*(?:\S*/)?torchrun(?=.* --nnodes[= ](?<nodes>\d+) |)(?=.* --node[_-]rank[= ](?<node>\d+)|) .*?--nproc[_-]per[_-]node[= ](?<ranks>\d+)(?:.*--tp_degree[= ](?<tp>\d+))?'
  - name: traced-capture
    event: progress
    starts: '+'
    pattern: '^\++ (?:timeout \d+ )?neuron-profile capture '
  - name: traced-command
    event: command
    starts: '+'
    pattern: '^\++ '
  - name: gap
    event: note
    starts: '[rftop] possible gap: '
    pattern: '^\[rftop\] (?<text>possible gap: .*)'
    set: {kind: gap}
  - name: left-out
    event: note
    starts: '[rftop] left out: '
    pattern: '^\[rftop\] left out: (?<text>.*)'
    set: {kind: limit}

  # ---- Provenance and set-up. Without UTF-8 the box's side arrives as anything. ----
  - name: branch
    event: provenance
    keyword: ' branch : '
    pattern: '^\S{1,9} branch : (?<branch>\S+)(?: \(requested: (?<requested>[^)]*)\)|\s+commit: (?<commit>[0-9a-f]{7,64}))?'
  - name: commit
    event: provenance
    keyword: ' commit : '
    pattern: '^\S{1,9} commit : (?<commit>[0-9a-f]{7,64})'
  - name: subject
    event: provenance
    keyword: ' subject: '
    pattern: '^\S{1,9} subject: (?<subject>.*)'
  - name: setup
    event: setup
    starts: [Cloning into, Model weights ready, Extracting, Downloading]
    pattern: '^(?:Cloning into ''|Model weights ready|(?:Extracting|Downloading) .* from (?:S3|HuggingFace))'
  - name: topology
    event: topology
    starts: topology
    pattern: '^topology\s*: TP=(?<tp>\d+) x (?<kind>[SC]P)=(?<sp>\d+) = (?<ranks>\d+) ranks(?:.*?\b(?:fs|frame_seq_?len(?:gth)?[ =])(?<length>\d+))?'
  - name: topology-of-single-pass
    event: topology
    starts: 'Rolling Forcing: TP='
    pattern: '^Rolling Forcing: TP=(?<tp>\d+) SP=(?<sp>\d+)'
  - name: topology-of-side-pass
    event: topology
    starts: '══'
    pattern: '^(?:═)+ (?<side>BASELINE|SWEEP): TP(?<tp>\d+)x(?<kind>[SC]P)(?<sp>\d+) \((?<ranks>\d+) ranks(?:.*?\b(?:fs|frame_seq_?len(?:gth)?[ =])(?<length>\d+))?'
    continue: true
  - name: topology-of-render
    event: topology
    starts: '══'
    pattern: '^(?:═)+ RF .*RENDER .*TP(?<tp>\d+)x(?<kind>[SC]P)(?<sp>\d+)(?:.*?\b(?:fs|frame_seq_?len(?:gth)?[ =])(?<length>\d+))?'
    continue: true
  - name: length-of-config
    event: topology
    starts: [patched config frame_seq_length, '[SEQLEN SWEEP]']
    pattern: 'frame_seq_length(?: -> |=)(?<length>\d+)'
  - name: length-of-headline
    event: topology
    starts: '=== HEADLINE'
    pattern: '\b(?:fs|frame_seq_?len(?:gth)?[ =])(?<length>\d+)'
    set: {state: summary}
    continue: true

  # ---- The end ----
  - name: run-dir
    event: artifacts
    starts: ['Run dir:', ARCHIVING to, Archived to, Videos archived to]
    pattern: '^(?:Run dir:|ARCHIVING to S3:|Archived to|Videos archived to) +(?<path>/\S*[^\s/])'
    continue: true
  - name: run-dir-of-render
    event: artifacts
    starts: 'videos: '
    pattern: '^videos: \d+ mp4\(s\) -> (?<path>/\S+)/frames/?$'
  - name: run-dir-of-quality-sweep
    event: artifacts
    starts: '=== QUALITY SWEEP'
    pattern: ' -> (?<path>/\S*[^\s/])/? ===$'
    continue: true
  - name: bundle
    event: artifacts
    starts: trace_info.pb
    pattern: '^trace_info\.pb : (?<state>PRESENT|MISSING)'
  - name: done
    event: done
    starts: ['Done! ', 'Archive complete!', 'Archived to /', 'Videos archived to /', '══']
    pattern: '^(?:Done! |Archive complete!|(?:Videos a|A)rchived to /|(?:═)+ SWEEP DONE )'

  # ---- Banners. They are typed by hand, so only their first words decide what they are. ----
  - name: headline
    event: section
    starts: '=== HEADLINE'
    pattern: '^'
    set: {state: headline}
  - name: part-of-a-phase
    event: section
    starts: '=== '
    pattern: '^=== (?:harmony|PER-NEFF|PER-CLUSTER|CLASS-TOTAL|MODEL-LEVEL|OPTIMIZATION|NEFF COUNT|neuron-explorer|QUALITY SWEEP|done\. |\d+ NEFFs profiled)'
    set: {state: report}
  - name: baseline-warmup
    event: pass
    starts: ['--- [', '===']
    pattern: '(?i)^(?:--- \[(?<title>baseline warm-?up[^]]*)\] ---|={3,} (?:\[(?<tag>[^]]{1,16})\] )?(?<title>baseline warm-?up.*?) ={3,})$'
    set: {kind: warmup, side: baseline}
  - name: baseline-clean
    event: pass
    starts: ['--- [', '===']
    pattern: '(?i)^(?:--- \[(?<title>baseline clean[^]]*)\] ---|={3,} (?:\[(?<tag>[^]]{1,16})\] )?(?<title>baseline (?:clean|timed).*?) ={3,})$'
    set: {kind: clean, side: baseline}
  - name: sweep-warmup
    event: pass
    starts: '--- ['
    pattern: '(?i)^--- \[(?<title>[^]]*\bwarm-?up[^]]*)\] ---$'
    set: {kind: warmup, side: sweep}
  - name: sweep-clean
    event: pass
    starts: '--- ['
    pattern: '(?i)^--- \[(?<title>[^]]*\b(?:clean|timed)\b[^]]*)\] ---$'
    set: {kind: clean, side: sweep}
  - name: warmup
    event: pass
    starts: '==='
    pattern: '(?i)^={3,} (?:\[(?<tag>[^]]{1,16})\] )?(?<title>(?:[\w-]+ ){0,2}?WARM-?UP)\b.* ={3,}$'
    set: {kind: warmup}
  - name: clean
    event: pass
    starts: '==='
    pattern: '(?i)^={3,} (?:\[(?<tag>[^]]{1,16})\] )?(?<title>(?:CLEAN|TIMED)(?: RUN| PASS)?|(?:[\w-]+ ){1,2}(?:CLEAN|TIMED) (?:RUN|PASS))\b(?! steady|-| ?up\b).* ={3,}$'
    set: {kind: clean}
  - name: profiled
    event: pass
    starts: '==='
    pattern: '(?i)^={3,} (?:\[(?<tag>[^]]{1,16})\] )?(?<title>(?:[\w-]+ ){0,2}?PROFILED(?: RUN| PASS)?|(?:HARMONY|NATIVE)(?: [\w-]+){0,3})\b.* ={3,}$'
    set: {kind: profiled}
  - name: bundle-step
    event: phase
    starts: '=== ['
    pattern: '^=== \[(?<tag>[^]]{1,16})\] (?<title>assemble .*?) ===$'
    set: {label: bundle}
  - name: neff-step
    event: phase
    starts: '=== ['
    pattern: '^=== \[(?<tag>[^]]{1,16})\] (?<title>(?:LIGHT )?per-NEFF .*?) ===$'
    set: {label: NEFFs}
  - name: render
    event: pass
    starts: '──'
    pattern: '^(?:─)+ (?<title>RENDER (?<label>\S+)) (?:─)+$'
  - name: unknown-banner
    event: phase
    starts: '==='
    pattern: '^={3,} (?:\[(?<tag>[^]]{1,16})\] )?(?<title>\S.*?) ={3,}$'
  - name: echoed-blocks
    event: section
    starts: '--- '
    pattern: '^--- CLEAN steady-state'
    set: {state: echo}
  - name: baseline-heading
    event: section
    starts: '--- BASELINE'
    pattern: '---$'
    set: {side: baseline, state: report}
  - name: sweep-heading
    event: section
    starts: '--- SWEEP'
    pattern: '---$'
    set: {side: sweep, state: report}
  - name: heading
    event: section
    starts: ['--- ', '══', '──']
    pattern: '^(?:--- \S.* ---|(?:═)+ \S.* (?:═)+|(?:─){3,} \S.* (?:─){3,})$'

  # ---- The Job's summaries ----
  - name: median
    event: median
    starts: [steady-state MEDIAN, MEDIAN =]
    pattern: '^(?:steady-state )?MEDIAN = (?<fps>[\d.]+) fps(?: over (?<blocks>\d+) blocks)?'
  - name: median-of-dit
    event: median
    starts: DiT-only
    pattern: '^DiT-only\s*: median\s+(?<fps>[\d.]+) fps'
    set: {kind: dit}
  - name: median-recomputed
    event: median
    starts: 'DiT+VAE '
    pattern: '^DiT\+VAE\s*: median\s+(?<fps>[\d.]+) fps(?:.*\(over (?<blocks>\d+) blocks)?'
    set: {kind: recomputed}
  - name: model-mfu
    event: utilization
    starts: 'peak '
    pattern: '^peak (?<peak>\S+) TFLOPS @ (?<ranks>\S+) cores \| avg (?<tflops>\S+) TFLOPS \| MFU (?<mfu>\S+)%'
    set: {state: report}
  - name: failed-gate
    event: note
    starts: [ACC GATE, RING GATE]
    pattern: '^\w+ GATE\W+FAIL'
    set: {kind: gate}
  - name: quality
    event: note
    starts: [frames compared, 'mean |d|', 'max  |d|', 'max |d|', 'ACC: ', ACC GATE, RING GATE, MEAN over, 'DRIFT ']
    pattern: '^(?:frames compared\s*: \d|m(?:ean|ax) +\|d\| / pixel: \d|ACC: |ACC GATE|RING GATE|MEAN over \d+ prompt|DRIFT\s+: 1st-half +\d)'
    set: {kind: quality}
  - name: sharpness
    event: note
    keyword: sharpness=
    pattern: '^\S+\s+frames= *\d+\s+sharpness= *[\d.]+$'
    set: {kind: quality}

  # ---- The per-NEFF step ----
  - name: neffs-to-capture
    event: progress
    starts: [unique executed NEFFs, NEFF clusters, clusters (distinct, NEFFs in cache]
    pattern: '^(?:unique executed NEFFs|(?:NEFF )?clusters \(distinct sizes\)|NEFFs in cache): (?<total>\d+)'
  - name: neffs-captured
    event: progress
    starts: captured+viewed OK
    pattern: '^captured\+viewed OK: (?<done>\d+) / (?<total>\d+)'
  - name: cluster-captured
    event: progress
    keyword: '] size='
    pattern: '^\[(?<done>\d+)/(?<total>\d+)\] size=\d+ pop='
  - name: neff-table
    event: table
    starts: neff
    pattern: '^neff\s.*\btensor%'
    columns: {neff: id, tot_us: total_us, pop: population, cnt: population, size_B: size, tensor%: tensor,
              gpsimd%: gpsimd, vector%: vector, dma%: dma, class: class}
  - name: neff-waste-table
    event: table
    starts: neff
    pattern: '^neff\s+us\s+waste\s+maxeng\s'
    columns: {neff: id, us: total_us, waste: waste_us, maxeng: busiest, tensor: tensor, dma: dma,
              swdyn: software_packets, class: class}
  - name: neff-row-without-header
    event: neff
    keyword: ['  OVERHEAD-BOUND', '  COMPUTE-BOUND', '  MIXED']
    pattern: '^(?<id>\S+) +(?:(?<total_us>[\d.]+) +[\d.]+%|(?<population>\d+) +(?<size>\d+) +(?<total_us>[\d.]+)) +(?<tensor>[\d.]+) +(?<gpsimd>[\d.]+) +(?<vector>[\d.]+) +(?<dma>[\d.]+)  (?<class>[A-Z]+)'

  # ---- Last, so that a log with a prefix of some other kind is not half read in silence ----
  - name: block-after-unknown-prefix
    event: note
    keyword: ' block '
    pattern: '\S\s+block +\d+: DiT +[\d.]+ ms +VAE .* fps$'
    set:
      kind: limit
      text: its block lines follow a prefix that rftop does not know. Remove it, as with `cut`; `rftop rules` shows such lines.
