# The Job's own measures of its output, as metrics, so that a diff shows them. The lines are kept as notes too.
name: quality

rules:
  - name: mean-sharpness
    event: metric
    starts: 'MEAN over '
    pattern: '^MEAN over \d+ prompt\(s\): sharpness= *(?<sharpness>[\d.]+)'
    set: {better: higher}
    continue: true
  - name: video-sharpness
    event: metric
    keyword: sharpness=
    pattern: '^(?<device>\S+)\s+frames= *\d+\s+sharpness= *(?<sharpness>[\d.]+)$'
    set: {better: higher}
    continue: true
  - name: pixel-difference
    event: metric
    starts: ['mean |d|', 'max  |d|', 'max |d|']
    pattern: '^(?:mean +\|d\| / pixel: (?<mean_pixel_diff>[\d.]+)|max +\|d\| / pixel: (?<max_pixel_diff>[\d.]+))'
    set: {better: lower}
    continue: true
  - name: psnr
    event: metric
    starts: ['PSNR  ', 'max_diff  ']
    pattern: '^(?:PSNR +(?<psnr>[\d.]+) dB|max_diff +(?<max_diff>[\d.]+) LSB)'
    units: {psnr: dB, max_diff: LSB}
    better: {psnr: higher, max_diff: lower}
