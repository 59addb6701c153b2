# The usual trainers, and the general rules that read a step and `key=value` pairs from any program.
name: training

rules:
  # ---- torchtitan ----
  - name: titan-step
    event: step
    keyword: '  loss: '
    pattern: '(?:^|\s)(?:(?<tag>validate) )?step: +(?<step>\d+) +(?<text>loss: .*)'
  - name: titan-replica
    event: step
    keyword: METRICS replica=
    pattern: '^(?!\+).*?METRICS (?<text>replica=\d+ step=(?<step>\d+) .*)'
  - name: announced-steps
    event: training
    keyword: [' total steps ', 'Total optimization steps']
    pattern: '(?:Trainer is initialized .* total steps|Total optimization steps =) (?<total>\d(?:,?\d)*)'
  - name: training-finished
    event: training
    keyword: [Training completed, "{'train_runtime'"]
    pattern: '^(?!\+).*?(?:Training completed\b|\{''train_runtime'')'
    set: {state: finished}

  # ---- tqdm, and the Hugging Face Trainer, whose lines may follow a bar that has no newline ----
  - name: progress-bar
    event: bar
    general: true
    keyword: '%|'
    pattern: '^(?<label>.*?):? *\d+%\|[^|]*\| *(?<done>\d+)/(?<total>\d+) \[[\d:]+<(?<left>[\d:?]+), *(?<value>[\d.]+|\?) ?(?<unit>[\w/]+)(?<text>[^]]*)\]'
    continue: true
  - name: trainer-log
    event: step
    general: true
    keyword: "{'loss'"
    pattern: '(?<text>\{''loss'': .*\})'
  - name: trainer-evaluation
    event: step
    general: true
    keyword: "{'eval_"
    pattern: '(?<text>\{''eval_\w+'': .*\})'
    set: {state: aside}
  - name: neuron-samples-step
    event: step
    general: true
    keyword: ' step_loss : '
    pattern: '- \(\d+, (?<step>\d+)\) (?<text>step_loss : .*)'

  # ---- Any program ----
  - name: checkpoint-interval
    event: training
    general: true
    keyword: [save_every, SAVE_EVERY, save_steps, save_interval, checkpoint_interval, checkpoint.interval]
    pattern: '(?i)\b(?:save_(?:every|steps|interval)|checkpoint[._]interval)["'']?[ =:]+(?<interval>\d+)\b(?!\.\d)'
  - name: checkpoint-saved
    event: checkpoint
    general: true
    keyword: [checkpoint, Checkpoint]
    pattern: '(?i)^(?!.*(?:fail|could not|error|resum|load))(?=.*?(?:step|iter(?:ation)?|checkpoint)[-_ =]*(?<step>\d+)\b|).*?\b(?:(?:sav(?:ed|ing)|wrote) (?:\w+ ){0,2}checkpoint|checkpoint (?:saved|written))\b(?:.*?[ =](?<path>\.{0,2}/?[\w.-]+/[^\s,;]*[^\s,;.]))?'
  - name: step-skipped
    event: training
    general: true
    keyword: [kipping step, kipped step, kipping update, SKIP step]
    pattern: '(?i)^(?=.*(?:overflow|\bnan\b|\binf\b|non-?finite))(?=.*?\b(?:step|it|iter(?:ation)?)[ =:]+(?<step>\d+)|)'
    set: {state: skipped}
  - name: any-step
    event: step
    general: true
    keyword: [step, Step, STEP, iter, Iter, 'it ', 'it=', 'it:']
    pattern: '(?i)^(?!.*%\|)(?=.*[=:] *["'']?(?:[-+.\d]|nan|inf))(?=.*?(?:\brank |\[r)(?<rank>\d+)\b|).*?(?:(?<![\w./-])(?!info|debug)(?<tag>[a-z][\w-]{0,20})[]:| -]{1,4})?(?<![\w./-])(?:global[_ ]step|train[_/]step|step|iter(?:ation)?|it)["'']?[ =:#[]{1,8}(?<step>\d+(?:,\d{3})*)(?: ?/ ?(?<total>\d+))?(?!\w|\.\d)'
  - name: any-epoch
    event: step
    general: true
    keyword: [epoch, Epoch]
    pattern: '(?i)^(?!.*%\|)(?=.*[=:] *["'']?(?:[-+.\d]|nan|inf)).*?(?<![\w./-])epoch[ =:#[]{1,4}(?<step>\d+)(?: ?/ ?(?<total>\d+))?(?!\w|\.\d)(?<text>.*)'
    set: {state: epoch}
