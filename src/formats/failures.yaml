# How runs fail. These rules are tried after every other format's, and look anywhere in a line, because messages get
# glued to progress bars and to each other. A rule without advice gets the advice for its kind.
name: failures

rules:
  # ---- Harmless, though they say "failed", "timeout" or "Error" ----
  - name: source-line
    event: ignore
    starts: ['raise ', 'except ', 'print(', 'assert ', '# ', 'File "', 'logger.', 'logging.']
    pattern: '^'
  - name: efa-on-one-node
    event: note
    keyword: ['NET/OFI', OFI plugin]
    pattern: '(?<text>NET/OFI (?:aws-ofi-nccl initialization failed|Failed to initialize|Initializing plugin failed).*|OFI plugin initNet\(\) failed.*)'
    set: {kind: waiting}
  - name: waiting-for-a-peer
    event: note
    keyword: Timeout waiting for
    pattern: '(?<text>Timeout waiting for (?:RX|incoming connection) \(waited \d+ sec\).*)'
    set: {kind: waiting}
  - name: ignored-timeout
    event: note
    keyword: NON-FATAL
    pattern: '(?<text>\(NON-FATAL, Ignoring\).*)'
    set: {kind: waiting}
  - name: python-warning
    event: ignore
    keyword: ['Warning: ', Exception ignored]
    pattern: '^\S+:\d+: \w*Warning: |^Exception ignored '
  - name: compiling
    event: note
    keyword: [Call compiler with, Compiler status PASS, Compilation Successfully]
    pattern: '(?<text>Call compiler with cmd|Compiler status PASS|Compilation Successfully Completed)'
    set: {kind: compile}

  # ---- Launchers ----
  - name: torchrun-exit
    event: failure
    keyword: 'failed (exitcode: '
    pattern: '(?<message>failed \(exitcode: (?<code>-?\d+)\) local_rank: (?<rank>\d+) \(pid: (?<pid>\d+)\))'
    set: {role: exit}
  - name: torchrun-stops-survivor
    event: failure
    keyword: [Sending process, Closing process, Unable to shutdown process]
    pattern: '(?<message>(?:Sending|Closing|Unable to shutdown) process (?<pid>\d+) (?:closing signal|via) .*)'
    set: {role: hint, code: -15}
  - name: torchrun-stopped
    event: failure
    keyword: [death signal, got signal]
    pattern: '(?<message>Received \S+ death signal, shutting down workers|SignalException: Process \d+ got signal: \d+)'
    set:
      role: exit
      kind: killed
      advice: The launcher was stopped from outside. Look at the pod's events for a delete, an eviction or a deadline.
  - name: torchrun-report
    event: failure
    keyword: ChildFailedError
    pattern: '(?<message>ChildFailedError):?$'
    set: {role: marker}
  - name: torchrun-report-rank
    event: failure
    starts: 'rank '
    pattern: '^rank\s+: (?<rank>\d+) \(local_rank: \d+\)'
    set: {role: hint}
  - name: torchrun-report-exit
    event: failure
    starts: 'exitcode '
    pattern: '^exitcode\s+: (?<code>-?\d+) \(pid: (?<pid>\d+)\)'
    set: {role: exit}
  - name: mpirun-signal-kill
    event: failure
    keyword: noticed that process rank
    pattern: '(?<message>\w+ noticed that process rank (?<rank>\d+) with PID \d+ on node \S+ exited on signal 9\b.*)'
    set: {role: exit, kind: killed, code: -9}
  - name: mpirun-signal
    event: failure
    keyword: noticed that process rank
    pattern: '(?<message>\w+ noticed that process rank (?<rank>\d+) with PID \d+ on node \S+ exited on.*)'
    set: {role: exit, kind: crashed}
  - name: mpirun-report
    event: failure
    keyword: [detected that one or more processes, Primary job]
    pattern: '(?<message>\w+ detected that one or more processes exited with non-zero status|Primary job\s+terminated normally, but \d+ process(?:es)? returned)'
    set: {role: marker}
  - name: mpirun-exit
    event: failure
    starts: 'Process name: '
    pattern: '^Process name: \[(?:\[\d+,\d+\]|[^],]+),(?<rank>\d+)\]'
    set: {role: exit}
  - name: slurm-oom
    event: failure
    keyword: [Out Of Memory, oom-kill, oom_kill]
    pattern: '(?<message>srun: error: \S+ tasks? (?<rank>\d+)[\d,-]*: Out Of Memory|Detected \d+ oom.kill event.*)'
    set: {kind: host-oom}
  - name: srun-killed
    event: failure
    keyword: 'srun: error: '
    pattern: '(?<message>srun: error: \S+ tasks? (?<rank>\d+)[\d,-]*: Killed)'
    set: {role: exit, kind: killed, code: -9}
  - name: srun-signal
    event: failure
    keyword: 'srun: error: '
    pattern: '(?<message>srun: error: \S+ tasks? (?<rank>\d+)[\d,-]*: (?:Segmentation fault|Aborted|Bus error|Illegal instruction|Floating point).*)'
    set: {role: exit, kind: crashed}
  - name: srun-exit
    event: failure
    keyword: 'srun: error: '
    pattern: '(?<message>srun: error: \S+ tasks? (?<rank>\d+)[\d,-]*: Exited with exit code (?<code>\d+))'
    set: {role: exit}
  - name: shell-killed
    event: failure
    keyword: ' Killed '
    pattern: '^\S*sh: line \d+: +(?<pid>\d+) Killed\s'
    set: {kind: killed, code: -9}

  # ---- The compiler. Its memory is the host's; a graph too big for the device is the device's. ----
  - name: compiler-killed
    event: failure
    keyword: [forcibly killed, 'failed with -9']
    pattern: '(?<message>(?:\[F137\] )?neuronx-cc was forcibly killed.*|(?:RuntimeError: )?neuronx-cc (?:compilation )?failed with -9.*)'
    set:
      kind: host-oom
      advice: The compiler ran out of host memory. Raise the pod's memory limit, or compile fewer graphs at once.
  - name: graph-too-big
    event: failure
    keyword: [NCC_EOOM, NCC_EVRF009, NCC_EXSP001]
    pattern: '(?<message>\[?NCC_(?:EOOM\d{3}|EVRF009|EXSP001).*)'
    set:
      kind: compile-error
      advice: The graph does not fit in device memory. Use more ranks, a shorter sequence or fewer frames.
  - name: too-many-instructions
    event: failure
    keyword: [NCC_EBVF030, NCC_EVRF007, NCC_EXTP004]
    pattern: '(?<message>\[?NCC_(?:EBVF030|EVRF007|EXTP004).*)'
    set:
      kind: compile-error
      advice: The graph has too many instructions. Split it, or shard it over more ranks.
  - name: unsupported-operator
    event: failure
    keyword: [NCC_EUOC002, NCC_EVRF001, NCC_ESPP004]
    pattern: '(?<message>\[?NCC_(?:EUOC002|EVRF001|ESPP004).*)'
    set:
      kind: compile-error
      advice: The compiler does not support an operator or type in the graph. Replace the one that the line names.
  - name: logical-core-setting
    event: failure
    keyword: NCC_EARG
    pattern: '(?<message>\[?NCC_EARG\d{3}.*)'
    set:
      kind: compile-error
      advice: The compiler refused an argument. Check the logical-core setting against the claim, and NEURON_CC_FLAGS.
  - name: cached-failure
    event: failure
    keyword: cached failed neff
    pattern: '(?<message>Got a cached failed neff.*)'
    set:
      kind: compile-error
      advice: An earlier failure is in the compile cache. Delete that entry, or pass --retry_failed_compilation.
  - name: compiler-error
    event: failure
    keyword: ['] [NCC_', ': [NCC_', 'Z [TEN4', COMPILATION FAILED, Failed compilation with, terminated abnormally,
              neuronx-cc failed, compilation failed with, Compiler status ERROR]
    starts: ['[NCC_', NCC_, '[TEN', '[NLA']
    pattern: '(?<message>(?:^|\[)NCC_[A-Z]{4}\d{3}.*|\[(?:TEN|NLA)\d{3}\].*|COMPILATION FAILED.*|Failed compilation with .*|(?:\[F13\d\] )?neuronx-cc terminated abnormally.*|(?:RuntimeError: )?neuronx-cc (?:compilation )?failed with \d.*|Compiler status ERROR)'
    set: {kind: compile-error}

  # ---- The Neuron runtime. Its lines have a process id and no rank. ----
  - name: host-allocation
    event: failure
    keyword: [Failed to alloc, HOST_MEM_ALLOC, MemoryError, 'bad_alloc', 'allocate memory']
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>Failed to alloc(?:ate)? HOST memory.*|NRT_FAIL_HOST_MEM_ALLOC.*|(?<![\w])MemoryError.*|std::bad_alloc|(?:DefaultCPUAllocator: can''t|OSError: \[Errno 12\] Cannot) allocate memory.*)'
    set: {kind: host-oom}
  - name: device-allocation
    event: failure
    keyword: [Failed to alloc, Allocation Failure, NRT_RESOURCE, 'neuron::alloc::lazy', OutOfMemoryError, RESOURCE_EXHAUSTED]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?(?:.*?\[rank(?<rank>\d+)\]:)?.*?(?<message>(?:\w+Error: )?(?:Failed to alloc(?:ate)? (?:DEVICE memory|[\d.]+ ?[KMG]?B\b|\d+ bytes on DEVICE|(?:nrt )?tensor)|nrt_tensor_allocate status=4|NRT_RESOURCE\b|neuron::alloc::lazy|OutOfMemoryError|RESOURCE_EXHAUSTED).*)'
    set: {kind: device-oom}
  - name: cores-taken
    event: failure
    keyword: [') not available', cores busy, NOT_ENOUGH_NC]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Virtual |Logical )?Neuron ?Core\(s\) not available.*|cores busy.*|NRT_LOAD_NOT_ENOUGH_NC.*)'
    set: {kind: cores-unavailable}
  - name: no-device
    event: failure
    keyword: [No neuron device, Could not open the nd, determine Neuron Driver]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:No neuron device available|Could not open the nd\d+|Unable to determine Neuron Driver version).*)'
    set:
      kind: cores-unavailable
      advice: The container has no Neuron device. Check the pod's resource claim, and the driver on the node.
  - name: two-profilers
    event: failure
    keyword: [Only one subscriber, system trace already started]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>Only one subscriber allowed! type=\d.*|system trace already started.*)'
    set: {kind: profiler-conflict}
  - name: hardware
    event: failure
    keyword: [Uncorrectable, in an abort state, HW_ERR_HBM_UE, HW_ERR_NC_UE, HW_ERR_DMA_ABORT, HW_ERR_REPAIRABLE]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Uncorrectable (?:HBM )?memory error|DMA \w+ engine \d+ is in an abort state|NRT_EXEC_HW_ERR_(?:HBM_UE|NC_UE|DMA_ABORT|REPAIRABLE)).*)'
    set:
      advice: The device reported a hardware error. Relaunch on another node, and have this one checked.
  - name: bad-index
    event: failure
    keyword: [out-of-bound access, Out of bounds access, NRT_EXEC_OOB]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:due to out-of-bound access|Out of bounds access on model|NRT_EXEC_OOB).*)'
    set:
      advice: A graph indexed outside a tensor. Check gather and scatter indices against the sequence length.
  - name: too-many-files
    event: failure
    keyword: Too many open files
    pattern: '^(?:.*? (?<pid>\d+):\d+ )?.*?(?<message>Call to \w+ failed : Too many open files)'
    set:
      advice: The collectives ran out of file descriptors. Raise `ulimit -n` before the launch.
  - name: mismatched-collectives
    event: failure
    keyword: [mismatched collectives, no_hier no_mesh]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:mismatched collectives between peers|no_hier no_mesh).*)'
    set:
      kind: collective-timeout
      advice: The ranks did not agree on a collective. Check that all run the same graphs, in groups that the topology allows.
  - name: collective-timeout
    event: failure
    keyword: [FATAL-RT-UNDEFINED, execution timeout, uspected hang, HW_ERR_COLLECTIVES, NRT_TIMEOUT,
              collective operation timeout, Timed out waiting, Socket Timeout]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:inference|execution) timeout \(\d+ ms\)|missing collectives status|[Ss]uspected hang|NRT_EXEC_HW_ERR_COLLECTIVES|NRT_TIMEOUT|Watchdog caught collective operation timeout|Timed out waiting \d+ms for|Socket Timeout).*)'
    set: {role: symptom, kind: collective-timeout}
  - name: peer-gone
    event: failure
    keyword: [by peer, Broken pipe, remote process exited]
    pattern: '(?<message>\w*Error:.*(?:Connection (?:closed|reset) by peer|Broken pipe|remote process exited).*)'
    set:
      role: symptom
      kind: exception
      advice: This rank lost a peer that died first and left no message. Check the pod's memory and events.
  - name: runtime-status
    event: failure
    keyword: [completed with err, Failed to execute model, 'Failure: NRT_']
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Inference completed with err: \d|Failed to execute model \S+ with status|Failure: NRT_\w+ in).*)'
    set: {role: symptom}

  # ---- Python, and the system ----
  - name: fatal-signal
    event: failure
    keyword: [Fatal Python error, Segmentation fault]
    pattern: '(?<message>^Fatal Python error: (?:Segmentation fault|Bus error|Illegal instruction).*|(?:^|line \d+: +\d+ )Segmentation fault.*)'
    set: {kind: crashed}
  - name: profiler-trouble
    event: failure
    starts: [Could not start native profiler, Error stopping profiler]
    pattern: '^'
    set: {role: hint}
  - name: traceback
    event: traceback
    starts: Traceback (most recent call last)
    pattern: '^'
  - name: exception
    event: failure
    keyword: ['Error: ', onError, edError, xception, KeyboardInterrupt]
    pattern: '(?:^\.*|\[rank(?<rank>\d+)\]: ?|/s\]|/it\])(?<message>(?:[a-z_][\w.]*\.)?(?:[A-Z]\w*Error|\w*Exception|KeyboardInterrupt)(?:: .*|:?$))'
    set: {kind: exception}
  - name: evicted
    event: failure
    keyword: [ephemeral local storage usage, The node was low on]
    pattern: '(?<message>(?:Pod ephemeral local storage usage exceeds|The node was low on resource).*)'
    set: {role: exit, kind: evicted}

  # ---- The Job's own words ----
  - name: fatal
    event: failure
    starts: 'FATAL: '
    pattern: '^'
    set:
      role: exit
      advice: The Job's script stopped itself. Fix what the line names, and relaunch.
  - name: clone-failed
    event: failure
    starts: 'fatal: '
    pattern: '^fatal: (?:Remote branch|Authentication failed|could not read|repository .* not found|unable to access)'
    set:
      kind: not-started
      advice: The repository could not be cloned. Check BRANCH and the token.
  - name: pass-failed
    event: failure
    keyword: [RUN FAILED, CLEAN FAILED, RENDER FAILED, WARMUP FAILED, '.py FAILED', render FAILED]
    pattern: '^(?:(?:CLEAN|PROFILED|TIMED) RUN|\w+ CLEAN|RENDER|WARMUP|\S+\.py|\[[^]]*\] render) FAILED$'
    set: {role: marker}
  - name: no-video
    event: failure
    starts: NO mp4 for
    pattern: '^'
    set:
      role: marker
      advice: The render wrote no video, and the Job's grep dropped the reason. Run it again without the grep.
  - name: script-stopped
    event: failure
    starts: '(trap) '
    pattern: '^\(trap\) benchmark section exited rc=[1-9]'
    set: {role: marker}
