# Why a NEFF is slow. A cause holds when all of its conditions do. A condition compares one of the figures in
# neff_figures.c with a threshold, and is skipped if it says if-known and the figure is not.
# The config file's `causes:` section replaces thresholds, as in `causes: {spill: {spill-percent: 10}}`.
# Causes come in the order in which they are worth fixing; `safe` ones can be fixed without changing the arithmetic.
causes:
  software-dma:
    safe: true
    means: GpSimd spends its time building DMA descriptors
    fix: Make the addresses static. Precompute indices, and replace a gather, an interpolation or a strided copy with slices or a library operation.
    when:
      software-packet-percent: {at-least: 30}
      gpsimd-percent: {at-least: 30, if-known: true}
      tensor-percent: {below: 40}
  collectives:
    means: it waits on collectives
    fix: Send less, or overlap the exchange with computing. Check the sharding, and whether one rank arrives late.
    when:
      collectives-percent: {at-least: 20}
  small-dma:
    safe: true
    means: data moves in packets too small for the DMA engines
    fix: Coalesce the transfers. Make the innermost dimension contiguous, and move several tiles at once.
    when:
      packet-bytes: {below: 2048}
  spill:
    safe: true
    means: intermediates do not fit on the chip, and go to device memory and back
    fix: Fuse the operations that make and use them, or work in smaller tiles.
    when:
      spill-percent: {above: 5}
  transpose:
    safe: true
    means: the tensor engine spends its work on transposes
    fix: Change the layout, so that the contracted dimension is where the matrix multiplication wants it.
    when:
      transpose-percent: {above: 10}
  memory-bound:
    means: it is limited by the bandwidth of device memory
    fix: Do more with each byte. Fuse operations, batch them, or use a narrower type.
    when:
      bandwidth-percent: {at-least: 60}
  compute-bound:
    means: the tensor engine is the limit
    fix: Only less arithmetic helps, by another algorithm or a narrower type. Check the quality afterwards.
    when:
      tensor-percent: {at-least: 40}
      tensor-lead-percent: {at-least: 0}
      idle-percent: {below: 15}
  throttled:
    means: the device slowed the tensor engine to keep within its power or heat
    fix: Keep the tensor engine steadily busy and not in bursts, and compare with another node.
    when:
      throttled-percent: {above: 0}
  stalled:
    safe: true
    means: for part of the time nothing is active
    fix: Shorten the chains of small dependent steps, or merge a tiny graph into its neighbours.
    when:
      idle-percent: {above: 15}

# What kind of kernel an engine profile suggests, for when the Job's table is all there is. The first that holds is taken.
kinds:
  - kind: tiny graph
    fix: Launching it takes longer than its work. Merge it into its neighbours.
    when: {time-us: {below: 40}}
  - kind: attention
    fix: Matrix multiplications with a softmax between them. Gains need another algorithm or precision.
    when: {tensor-percent: {at-least: 40}, vector-percent: {at-least: 40}}
  - kind: matmul, streaming weights
    fix: DMA is busier than the tensor engine. Reuse the weights across a larger batch, or narrow their type.
    when: {tensor-percent: {at-least: 40}, dma-percent: {at-least: 80}}
  - kind: matmul or convolution
    fix: It is doing the model's arithmetic. Gains need another algorithm or precision.
    when: {tensor-percent: {at-least: 40}}
  - kind: gather or strided copy
    fix: GpSimd is probably building DMA descriptors, as for RoPE, indexing or interpolation. Make the addresses static.
    when: {gpsimd-percent: {at-least: 45}, gpsimd-lead-percent: {at-least: -5}}
  - kind: elementwise or norm
    fix: Fuse it with the operation before or after it.
    when: {vector-percent: {at-least: 45}}
  - kind: copy or layout change
    fix: It mostly moves data. Copy only what is needed, or keep the layout that the next operation wants.
    when: {dma-percent: {at-least: 45}}
  - kind: mostly waiting
    fix: No engine is busy for long. Look for a collective, or for a chain of small dependent steps.
    when: {busiest-percent: {below: 45}}
