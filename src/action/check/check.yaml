# The rules of `rftop check`. Rule names are a promise: users' config files hold them.
#
# A container is read as a series of steps: its resources, each entry of `env`, then each command of its script in the
# order in which it would run. A step has these facts, each a text:
#
#   command      the words, unquoted and expanded, without assignments and wrappers such as env or timeout.
#                An unknown variable stays $NAME, and a command substitution stands for its own output.
#   written      the same, unexpanded and whole
#   sets         NAME=VALUE lines: what the step assigns
#   environment  NAME=VALUE lines: what the program would be started with
#   upstream     the commands, or the file, that it reads from
#   downstream   the commands that it is piped into, unexpanded
#   output       the file that its output goes to
#   heredoc      its here-document, without comment lines
#   state        errexit, pipefail, xtrace: shell options. tested: its failure ends nothing. condition: an if or a loop
#                asks it. captured: it is in $( ). configured: the user has set a reference for this resource.
#   secret       the name of a secret that is among its words
#   spec         claim=, cpu=, memory=, not-text=, env-from= or too-large=, for a step that is no command
#   banner       the last command that matched `banner` below
#   found        what this case has found so far, a line each, and then `command`
#
# A rule is broken if any of its cases holds. A case maps facts to PCRE2 patterns:
#
#   when             a step where all match. The first gives the line, and its group `found` the text for {found},
#   unless           if none of these matches that step,
#   unless-anywhere  none of these matches any step,
#   unless-later     no later step matches all of these,
#   settled-by       (or one does, but only after a step that matches all of these)
#   only-before      and some later step matches all of these.
#
# With `differs-from`, what was found must also differ from that key of `reference`, or from the checkout's branch.
#
# One cause is one finding. With `once`, a rule gives a reason only where it first applies. Rules that name the same
# `group` share one finding, which has all their reasons.

reference: {claim: m-trn2, cpu: "24", memory: 256Gi}

banner: '^(?:echo|printf) (?:-\w+ |\\n|%s\S* )*+\s*+(?:===|---|###|\*\*\*|═|─|\[\d+\w?(?:/\d+)?\]).*[A-Za-z]{3}'

# A pattern calls these as (?&name).
parts:
  launcher: '(?:torchrun|mpirun|mpiexec|srun|deepspeed|accelerate launch)(?!\S)|python[\d.]* (?:-\w )*(?:-m torch\.distributed\.\w+|\S*e2e_pipeline\.py)'
  program: '(?:torchrun|mpirun|mpiexec|srun|deepspeed|accelerate|python[\d.]*|uv run|bash|sh|\S+\.(?:sh|py))(?!\S)'
  copy: '(?:cp|mv|rsync|ln|install|aws s3 (?:cp|sync|mv)|s5cmd|xargs .*?\b(?:cp|mv)|find .*?-exec (?:cp|mv)) '
  lasting: '/var/mdl|/runs?/|s3://|\$(?i:\w*(?:run_?dir|archive))'
  cache: '(?i:(?:neff|compile|compiler|neuron|neuronx|cc)[_-]cache|cache/neuron)'
  model: '(?i:t5|umt5|text[_-]?enc(?:oder)?|encoder|vae|dit|clip|transformer|generator|model)'
  offload: >-
    \benable_(?:model|sequential)_cpu_offload\(|\bT5\w*\([^()\n]*device *= *.cpu.|\b(?i:(?:t5|text_?encoder|vae|dit)(?:_?(?:model|encoder))?)(?:\.model)?\.(?:cpu\(\)|to\((?:device=)?(?:torch\.device\()?.cpu.\))|\b(?:t5_cpu|offload_model|cpu_offload|offload_t5)(?: *= *True|: *[Tt]rue)
  # Output that one write holds, so the writer has ended before head does.
  short: >-
    (?:(?:echo|printf|wc|(?:tail|head)(?![^|]* (?:-[nc]? ?\d{4}|(?:-n ?)?\+\d))|lscpu|pip3? (?:show|list|freeze)|ls -\w*d\w*|git status|df|free|nproc|uname|hostname|date|which|command|type|readlink|stat|du -s\w*|neuron-ls|git (?:rev-parse|describe|log -n? ?\d+))\b[^|]*|[^|]* (?:--version|-V|-quit)\b[^|]*|[ef]?grep (?:-\w+ )*-\w*[cm].*|(?:cat|ls|[ef]?grep) (?:[^|]* )?/(?:etc/[\w.-]+|proc/(?:meminfo|version)|dev/neuron\S*) ?|(?:find|ls) [^|]*\.(?:mp4|pt|pth|ckpt|safetensors|whl|pb)\b[^|]*)
  negative: '(?i:0|false|no|off|none|)'

rules:
  logical-nc-config:
    level: error
    reason: NEURON_LOGICAL_NC_CONFIG is set, but the resource claim decides the logical core size, and the two can disagree
    fix: remove it, and choose a claim with the core size that you want
    cases:
      - when: {sets: '(?m)^NEURON_LOGICAL_NC_CONFIG='}
        unless-later: {command: '^unset .*\bNEURON_LOGICAL_NC_CONFIG\b'}
        settled-by: {command: '^(?&launcher)|^(?!(?:ba)?sh$)(?&program)'}
      - when:
          heredoc: &sets-lnc >-
            (?m)^[^#\n]*?(?<found>(?:^|(?<=[\s;]))NEURON_LOGICAL_NC_CONFIG=|environ\[.NEURON_LOGICAL_NC_CONFIG.\] *=(?!=)|(?:setdefault|putenv)\(.NEURON_LOGICAL_NC_CONFIG)
      - when: {written: '^export (?:\w\S* )*NEURON_LOGICAL_NC_CONFIG(?: |$)'} # after ${NAME:=2}, say
        unless-anywhere: {sets: '(?m)^NEURON_LOGICAL_NC_CONFIG='}
      - when: {command: *sets-lnc}
        unless: {command: '^(?!(?&program))'}

  cpu-offload:
    level: error
    reason: a model is offloaded to the CPU ({found}), so the run does not measure the accelerator
    fix: remove it, and keep T5, the DiT and the VAE on the Neuron cores
    cases:
      - when:
          sets: >-
            (?mi)^(?<found>(?:\w*_)?(?&model)_(?:\w*_)?(?:device|backend)=cpu|(?!(?:\w*_)?(?:no|disable)_)(?:(?:\w*_)?(?&model)_(?:on_)?cpu|(?:\w*_)?(?:cpu_?offload\w*|(?&model)_offload\w*|offload_(?:(?&model)|(?:to_)?cpu)\w*)|offload)=(?:1|true|yes|on|cpu))$
      - when:
          command: >-
            (?i) (?<found>--(?&model)[_-]device[ =]cpu\b|--(?!no[_-]|disable[_-])(?:(?&model)[_-](?:on[_-])?cpu|cpu[_-](?&model)|[\w-]*offload[\w-]*+(?<!folder|dir|path)))(?![\w-]|[ =](?&negative)(?: |$))
        unless: {command: '^(?!(?&program))'}
      - when:
          command: &moves-model >-
            (?m)^[^#\n]*?(?<found>(?&offload))
        unless: {command: '^(?!(?&program))'}
      - when: # what sed puts in, not what it takes out
          command: '^sed .*?(?:\bs(?<mark>[/|#@,])(?:(?!\k<mark>).)*+\k<mark>|[/\d$] ?[aic][\\ ])(?:(?!\k<mark>).)*?(?<found>(?&offload))'
      - when: {heredoc: *moves-model}

  env-not-text:
    level: error
    reason: the value of {found} is read as a number, a boolean or a list, which the API server refuses
    fix: put the value in quotes
    cases:
      - when: {spec: '^not-text=(?<found>.*)'}

  # The built-in reference describes one benchmark, the pipeline on 8 ranks, and says nothing about any other Job.
  claim:
    level: warning
    reason: the resource claim is {found}, where the reference has {expected}
    fix: &as-reference to compare with reference runs, ask for what they had; or set check.reference in the config file
    differs-from: claim
    group: resources
    cases:
      - when: {spec: &claim '^claim=(?<found>.*)', state: configured}
      - when: {spec: *claim}
        <<: &reference-benchmark
          only-before: {command: '^(?=(?&launcher)).* --nproc[_-]per[_-]node[ =]8 .*e2e_pipeline'}
          unless-anywhere: {command: '^(?=(?&launcher)).* --(?:nproc[_-]per[_-]node[ =](?!8 )|nnodes[ =](?!1 ))'}

  cpu:
    level: warning
    reason: cpu is {found}, where the reference has {expected}
    fix: *as-reference
    differs-from: cpu
    group: resources
    cases:
      - when: {spec: &cpu '^cpu=(?<found>.*)', state: configured}
      - {when: {spec: *cpu}, <<: *reference-benchmark}

  memory:
    level: warning
    reason: memory is {found}, where the reference has {expected}
    fix: *as-reference
    differs-from: memory
    group: resources
    cases:
      - when: {spec: &memory '^memory=(?<found>.*)', state: configured}
      - {when: {spec: *memory}, <<: *reference-benchmark}

  clean-pass-untimed:
    level: warning
    reason: this pass is meant to be timed, but runs without PROFILE_E2E_PIPELINE=1, so it prints no block lines and gives no fps
    fix: put PROFILE_E2E_PIPELINE=1 before the command; it only times the blocks, and starts no profiler
    cases:
      - when: {command: &pipeline '^(?&launcher)(?<=pipeline\.py)|^(?&launcher).*e2e_pipeline', banner: '(?i)\b(?:clean|timed)\b'}
        unless: &timed-or-not-clean
          environment: '(?m)^(?:PROFILE_E2E_PIPELINE=(?:1|\$.*)|NEURON_(?:PROFILE|RT_INSPECT)_ENABLE=1)$'
          banner: '(?i)warm|\bprofiled\b'
          command: '(?i)(?<!-)warm'
          downstream: '(?i)tee \S*(?:warm|profiled)'
        unless-anywhere: &unknown-env {spec: '^env-from='}
      - when: {command: *pipeline, downstream: 'tee (?:-a )?\S*clean'}
        unless: {environment: '(?m)^PROFILE_E2E_PIPELINE=(?:1|\$.*)$'}
        unless-anywhere: *unknown-env
      - when: {command: *pipeline, downstream: &reads-blocks '(?:[ef]?grep|[gmn]?awk) (?!(?:-\S+ )*-\w*v).*\bblock\b'}
        unless: {environment: '(?m)^PROFILE_E2E_PIPELINE=(?:1|\$.*)$', banner: '(?i)warm', downstream: '(?i)tee \S*warm'}
        unless-anywhere: *unknown-env
      - when: {downstream: 'tee (?:-a )?(?<found>\S+)', command: *pipeline} # and that file is searched for blocks
        unless: {environment: '(?m)^PROFILE_E2E_PIPELINE=(?:1|\$.*)$', banner: '(?i)warm', downstream: '(?i)tee \S*warm'}
        unless-anywhere: *unknown-env
        only-before: {command: *reads-blocks, found: '(?ms)^(\S+)$.* \1(?: |\z)'}
      - when: {command: *pipeline}
        unless: {banner: '(?i)warm', command: '(?i)(?<!-)warm', downstream: '(?i)tee \S*warm'}
        unless-anywhere: &never-timed {<<: *unknown-env, sets: '(?m)^PROFILE_E2E_PIPELINE='}
        only-before: {command: *reads-blocks}
      # With no label at all, any pass may be the clean one, so it is enough that one is timed.
      - when: {command: *pipeline}
        unless: {<<: *timed-or-not-clean, banner: '(?i)warm|profiled|render|sweep'}
        unless-anywhere: *never-timed

  head-under-pipefail:
    level: warning
    reason: >-
      `| head` runs under set -e and pipefail before the results are archived: if the command before it has much to
      write, it dies of SIGPIPE, and the Job with it
    fix: add `|| true` to the pipeline, or put `set +e +o pipefail` before the analysis
    cases:
      - when: {command: '^head\b', upstream: '.', state: errexit pipefail}
        unless:
          state: tested
          # A file; something short, however it is filtered; or figures picked out of a log and sorted.
          upstream: '^[/$]\S*$|(?:^|\| )(?&short)(?:$|\| (?!xargs|while))|\bgrep -\w*o.*\| sort\b[^|]*$'
        only-before: {command: '^tar (?:-C \S+ )?-?[a-z]*c|^(?&copy).*(?:(?&lasting)|(?i:results?)\b)'}

  fps-from-nf:
    level: warning
    reason: fps is read from $NF, but a block line's last field is the word "fps", so the result is 0
    fix: read $(NF-1)
    cases:
      - when:
          command: '(?m)^[^#\n]*?(?<![=!]=|[=!]= )(?<found>\$(?:NF\b|\(NF\)))(?! *(?:[=!]=|!?~))'
          upstream: '(?i)block|fps|(?:clean|profiled)\w*\.(?:txt|log)'
        unless:
          command: &not-plain-awk '^(?![gmn]?awk )|^\w+ (?:.* )?-F|sub\([^)\n]*fps'
          upstream: &unit-removed '(?:sed|tr|cut|[gmn]?awk|grep -\w*oP) [^|]*$|\*\.\w+|\b(?:ls|du|df|lsblk) '
      - when: {command: '(?s)^(?=.*(?i:block|fps|clean\w*\.txt))(?:[^#\n]*+(?:#[^\n]*+)?\n)*?[^#\n]*?(?<![=!]=|[=!]= )(?<found>\$(?:NF\b|\(NF\)))(?! *(?:[=!]=|!?~))'}
        unless: {command: *not-plain-awk, upstream: *unit-removed}

  bundle-keyed-on-ntff:
    level: warning
    reason: the profile is looked for by *.ntff, which the native profiler does not write, so none is found
    once: true
    fix: look for trace_info.pb, and take the *.pb and *.neff files around it
    cases:
      - when: {command: '^(?:find|ls) .*?(?<found>\*\.ntff)', state: captured, downstream: 'head|tail|dirname'}
        unless: &also-pb {command: '\.pb\b|perneff'}
        unless-anywhere: &keyed-on-pb {command: '^(?:find|ls) .*trace_info\.pb'}
      - when: {command: '^find .*?(?<found>\*\.ntff).* (?:-printf %h|-quit|-exec dirname)'}
        unless: *also-pb
        unless-anywhere: *keyed-on-pb
      - when: {command: '^(?:\[\[?|test|ls|compgen|find) (?:(?!\$\().)*?(?<found>\*\.ntff)', state: condition}
        unless: *also-pb
        unless-anywhere: *keyed-on-pb
        only-before: {command: '^(?&copy).*(?i:bundle|harmony)'}
      - when: {command: '^(?=(?&copy)).*?(?<found>\*\.ntff).*(?i:bundle|harmony)'}
        unless-anywhere: {command: '^(?&copy).*\.pb\b|^(?:find|ls) .*\.pb\b'}
      # The first .ntff decides which directory is bundled, whatever else is looked for.
      - when: {command: '^(?:cp|rsync|mv|tar) .*?(?<found>\$\(dirname \$\((?:find|ls) [^)]*\*\.ntff).*(?i:bundle|harmony)'}
        unless: {command: 'trace_info\.pb'}

  bundle-takes-trace-json:
    level: warning
    reason: the upload bundle takes trace.json, which is hundreds of megabytes and no part of what the upload accepts
    once: true
    fix: copy only *.pb, *.ntff and *.neff into the bundle, and keep trace.json.gz beside it
    cases:
      - when: {command: '^(?=(?&copy)).*?(?<found>(?<![\w*])(?:trace|\*)\.json)\b.* \S*(?i:bundle|harmony)\S*(?: [;+])?$'}
        unless: {command: '(?:!|-not) -i?name \S*\.json|--exclude[= ]\S*\.json|perneff'}
        unless-later: &json-removed {command: '^rm .*\.json\b|^find .*\.json .*(?:-delete|-exec rm)'}
      - when: {command: '^(?:tar|zip) (?!.*--exclude)\S+ \S*(?i:bundle|harmony).*(?<found>trace\.json)'}
      - when: {command: '^(?:gzip|cat|zstd|xz) .*(?<found>trace\.json)', output: '(?i)bundle|harmony'}
      - when: {command: '^(?:cp -\w*[rRa]\w*|rsync)(?: -\S+)* (?<found>\S*neuron_profile(?:/[.*]?|/\*/\*|/\*/\*/\*)?|\$\(dirname .*trace_info\.pb.*\)/?[.*]?) \S*(?i:bundle|harmony)\S*$'}
        unless: {command: '--exclude|--include'}
        unless-later: *json-removed

  neffs-from-cache:
    level: warning
    reason: NEFFs are taken from the compile cache, which also holds graphs that never ran in this pass
    once: true
    fix: take them from the profile directory (NEURON_PROFILE_DIR), which holds those that were executed
    cases:
      - when: {command: '^(?:find|ls|cp|rsync|for) (?:-\S+ |\w+ in )*[^\s(]*(?<found>(?&cache))[^(]*\.neff\b'}
        unless: {command: ' -delete\b|-exec rm\b', downstream: '^\| (?:wc|xargs (?:du|rm))\b'}
      - when: {command: '^neuron-profile .*?(?:-n|--neff-path)[ =][^\s(]*(?<found>(?&cache))'}
        unless-anywhere: {command: '^(?:find|ls|for) [^(]*(?&cache)[^(]*\.neff\b'}

  videos-not-copied:
    level: warning
    reason: no pass's videos are copied to the run directory, so they go with the pod
    once: true
    fix: copy the *.mp4 files from {found} into the run directory's frames/
    cases:
      - when: {command: '^(?=(?&launcher)).*? --output[_-]folder[ =](?:\./)?(?<found>\S+?)/?(?: |$)'}
        unless: {command: '(?i)folder[ =]\S*warm', banner: '(?i)warm'}
        unless-anywhere:
          command: '--output[_-]folder[ =]\S*(?&lasting)|^(?=(?&copy)|tar -?\w*x).*\.mp4\b.*(?&lasting)|^(?=cp -t|xargs).*(?&lasting).*\.mp4\b'
          # The folder, or one above it, is copied whole.
          found: '(?m)^(?<folder>/?[^/\n][^\n]*?)(?:/[^\n]*)?\n(?:.*\n)*(?=(?&copy)).*? (?:\./)?\k<folder>/?[.*]? .*(?&lasting).*\z'
          downstream: '^\| xargs .*\bcp\b'

  explorer-step:
    level: warning
    reason: a neuron-explorer server, SQL or parquet step ({found}) can hold the Job for hours
    fix: use `neuron-profile view --output-format summary-json` for each NEFF, and upload harmony_bundle/ to explore it
    cases:
      - when: {command: '^(?<found>neuron-(?:explorer|profile) (?:view|serve|server|start|query|ingest|db)\b|neuron-explorer(?= -|$))'}
        unless: {command: '--output-format[ =](?:summary|json|perfetto|text|csv|\$)|--(?:help|version)\b| -h\b'}
      - when: {command: '^(?<found>duckdb|sqlite3|psql|influxd?|parquet-tools)\b|^curl .*(?<found>/api/v1/db/)'}
      - when: {command: &queries '(?m)^[^#\n]*?(?<found>\b(?:import duckdb|duckdb\.\w+|read_parquet|\w+\.parquet\b))'}
        unless: {command: '^(?!(?&program))'}
      - when: {heredoc: *queries}

  two-profilers:
    level: warning
    reason: >-
      NEURON_RT_INSPECT_* and NEURON_PROFILE_ENABLE are set in one pass; the two profilers can collide ("Only one
      subscriber allowed") and lose the trace
    fix: give each profiler a pass of its own
    cases:
      - when:
          environment: '(?ms)\A(?=.*^NEURON_RT_INSPECT_\w+=(?!(?&negative)$)).*?^(?<found>NEURON_PROFILE_ENABLE)=(?!(?&negative)$)'
          command: '^(?&launcher)|^(?!(?:ba)?sh$)(?&program)'
        unless: {environment: '(?m)^NEURON_RT_INSPECT_ENABLE=0$'}

  xtrace-secret:
    level: warning
    reason: set -x prints this command, and {found} with it, into the pod's log
    once: true
    fix: put `set +x` before each command that uses it and `set -x` after, and replace the secret if it was ever logged
    cases:
      - when: {secret: '.+', state: xtrace}

  grep-buffered:
    level: warning
    reason: grep holds a pass's output back in 4 KiB bursts, so the log runs minutes behind
    fix: add --line-buffered to this grep; --instrument does so only where a grep follows tee
    cases:
      - when: {command: '^[ef]?grep\b', upstream: '(?:^|\| |; )(?&launcher)|\| tee '}
        unless:
          command: '--line-buffered|^\w+(?: -\w+)* -[a-zA-Z]*[qcl]\w*(?: |$)|--(?:quiet|silent|count)\b'
          written: '\b(?:stdbuf|unbuffer) '
          state: captured
          output: '.'
          downstream: '\b(?:head|tail|sort|wc)\b'
          upstream: '^(?:cat|echo|printf|find|ls) '

  branch:
    level: warning
    reason: BRANCH is {found}, but this checkout is on {expected}
    fix: launch with --branch {expected} (or --set-env BRANCH={expected}) if that is the code to measure
    differs-from: branch
    cases:
      - when: {sets: '(?m)^BRANCH=(?<found>[^$\n]+)$'}

  script-too-large:
    level: warning
    reason: the script of container {found} is too large or too deeply nested to follow, so only part of it was checked
    fix: move some of it into a file in the image or the repository
    cases:
      - when: {spec: '^too-large=(?<found>.*)'}
