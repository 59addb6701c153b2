# Distillation of Rolling Forcing and StreamDiffusionV2. An iteration is two lines from two ranks, in either order.
name: distillation

rules:
  - name: distill-iteration
    event: step
    starts: 'it '
    keyword: ' loss_G='
    pattern: '(?:^| )it (?<step>\d+)/(?<total>\d+) +(?:\[[\w-]+\] )?(?<text>(?:dmdnorm|loss_fake|loss_G)=.*)'
  - name: distill-skipped-step
    event: training
    starts: '[grad] it '
    pattern: '^\[grad\] it (?<step>\d+): NON-FINITE'
    set: {state: skipped}
  # These are printed while an iteration is under way, so they do not say when it ended.
  - name: distill-measurement
    event: step
    starts: ['[grad] it ', '[sharp] it ', '[dbg memprobe it']
    pattern: '^\[(?:grad\] |sharp\] |dbg memprobe )it ?(?<step>\d+)[]:] (?<text>.*)'
    set: {state: aside}
    units: {dev_MB: MB}
  - name: distill-checkpoint
    event: checkpoint
    keyword: ['[ckpt] wrote ', '[ckpt] mirrored -> ']
    pattern: '^(?!\+).*?\[ckpt\] (?:wrote|mirrored ->) (?<path>\S*?(?:iter_?(?<step>\d+)[^\s/]*)?)(?: \(iter (?<step>\d+)\)| |$)'
    continue: true
  - name: distill-run-dir
    event: artifacts
    starts: ['[ckpt] mirrored -> ', '=== DONE. checkpoints under ']
    pattern: '^(?:\[ckpt\] mirrored -> (?<path>/\S+)/[^\s/]+|=== DONE\. checkpoints under (?<path>/\S*[^\s/])/?)(?: |$)'
    continue: true
  - name: distill-job-done
    event: done
    starts: '=== DONE. checkpoints under '
    pattern: '^'
  - name: distill-done
    event: training
    starts: done.
    pattern: '^done\.$'
    set: {state: finished}
  - name: distill-failed
    event: failure
    starts: [TRAIN FAILED, EMBEDS PRECOMPUTE FAILED]
    pattern: '^(?:TRAIN|EMBEDS PRECOMPUTE) FAILED'
    set: {role: marker}
  - name: distill-chatter
    event: chatter
    starts: ['[dbg r', '[dbg gstep ', '[dbg memtop ', '[ema] init ', '[sharp] EARLY STOP', 'placement: world=']
    pattern: '^(?!.*(?:Error|Traceback))'
