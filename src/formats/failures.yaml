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
  - name: compiling
    event: compiling
    keyword: [Call compiler with cmd, Compiler status PASS, Compilation Successfully Completed]
    pattern: '^'
  - name: python-warning
    event: ignore
    guard: true
    pattern: '^\S++(?<=\d:) \w*Warning: '
  - name: ignored-exception
    event: traceback
    keyword: [Exception ignored, atexit._run_exitfuncs]
    pattern: '(?:^\.*|/s\]|/it\])(?:Exception ignored |Error in atexit\._run_exitfuncs)|Exception ignored in: <'
    set: {state: ignored}
  # Once its ranks have succeeded, torchrun waits for the other nodes. It logs an error in that, and exits with 0.
  - name: exit-barrier-line
    event: ignore
    keyword: ['/agent/server/api.py:', 'agent.server.api: [ERROR]']
    pattern: '^E\d{4} [\d:.]+ +\d+ \S*/agent/server/api\.py:\d+\]|^\[[^]]+\] \S+agent\.server\.api: \[ERROR\]'
  - name: exit-barrier
    event: traceback
    keyword: Error waiting on exit barrier
    pattern: '^'
    set: {state: ignored}
  - name: leaked-shared-memory
    event: ignore
    starts: 'KeyError: ''/'
    pattern: '^KeyError: ''/(?:psm_|mp-|loky-)'

  # ---- Launchers ----
  - name: torchrun-exit
    event: failure
    keyword: 'failed (exitcode: '
    pattern: '(?<message>failed \(exitcode: (?<code>-?\d+)\) local_rank: (?<local_rank>\d+) \(pid: (?<pid>\d+)\))'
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

  # ---- A warning may quote any error. These follow the launchers, whose own words come as warnings. ----
  - name: two-profilers
    event: failure
    keyword: [Only one subscriber, system trace already started]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Only one subscriber allowed! type=\d|system trace already started).*)'
    set: {kind: profiler-conflict}
  - name: logged-warning
    event: ignore
    guard: true
    pattern: '^\[?W\d{3,4} |^\[W |(?:Error|ERROR|FATAL|Exception|Failed|what\()(*COMMIT)(*FAIL)|\b(?:WARNING\b|[Ww]arning: )(*COMMIT)(?!.*ERROR  )(?!.*\[rank\d+\]: \w)'
  - name: runtime-remark
    event: chatter
    keyword: ['  TDRV:', '   NRT:', '  NMGR:', '   ENC:']
    pattern: '^(?!.* ERROR ).*?(?:INFO|WARN|DEBUG|TRACE) +[A-Z]{3,4}:'

  # ---- The compiler. Its memory is the host's; a graph too big for the device is the device's. ----
  - name: compiler-killed
    event: failure
    keyword: [forcibly killed, 'failed with -9', 'died with <Signals.SIGKILL']
    pattern: '(?<message>(?:\[F137\] )?neuronx-cc was forcibly killed.*|(?:RuntimeError: )?neuronx-cc (?:compilation )?failed with -9.*|(?:subprocess\.)?CalledProcessError: Command .{1,200}?neuronx?-cc.*died with <Signals.SIGKILL.*)'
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
              BIR verification failed]
    starts: ['[NCC_', NCC_, '[TEN', '[NLA', '[GCA', '[XCG', '[NKI']
    pattern: '(?<message>(?:^|\[)NCC_[A-Z]{4}\d{3}.*|\[(?:TEN|NLA|GCA|XCG|NKI)\d{3}\].*|COMPILATION FAILED.*|Failed compilation with .*|(?:\[F13\d\] )?neuronx-cc terminated abnormally.*|BIR verification failed.*)'
    set: {kind: compile-error}
  - name: compiler-crashed
    event: failure
    keyword: Internal Compiler Error
    pattern: '(?<message>An Internal Compiler Error has occurred)'
    set:
      role: echo
      kind: compile-error
      advice: The compiler itself broke. Read the lines after this one and log-neuron-cc.txt, try another neuronx-cc
        release, and report the graph to AWS.
  - name: compiler-gave-up
    event: failure
    keyword: [neuronx-cc failed, neuron-cc failed, compilation failed with, Compiler status ERROR, CalledProcessError,
              Compilation error occurred, Compilation failed for, RunNeuronCCImpl, 'returned with exitcode=']
    pattern: '(?<message>(?:RuntimeError: )?(?:neuronx?-cc (?:compilation )?failed with |Compilation error occurred on Neuron|Compilation failed for .*neuronx-cc).*|Compiler status ERROR|(?:subprocess\.)?CalledProcessError: Command .{1,200}?neuronx?-cc.*|RunNeuronCCImpl: .*|Subcommand returned with exitcode=-?[1-9]\d*)'
    set:
      role: echo
      kind: compile-error
      advice: The compiler failed, and this line does not say why. Read its own output above, or log-neuron-cc.txt in
        its working directory.

  # ---- The Neuron runtime. Its lines have a process id and no rank. ----
  - name: runtime-dump
    event: chatter
    keyword: [nrt_infodump, print_lnc_hbm_details, log_dev_mem_usage, dml_dump, dml_log_dev, tensor_dump_inputs,
              'NRT:nrt_close', 'TDRV:tdrv_destroy', on_destroy, Printing stderr from]
    pattern: '[A-Z]:(?:nrt_infodump(?!.*Failure: NRT_)|print_lnc_hbm_details|log_dev_mem_usage|dml_(?:dump|log_dev)(?!.*Failed to alloc)|tensor_dump_inputs|nrt_close|tdrv_destroy|notification_destroy|pool_stdio_queue)'
  - name: shared-memory-full
    event: failure
    keyword: [bus error encountered, 'killed by signal: Bus error', unable to write to file </torch_, 'memory(shm)',
              memory segment, /dev/shm]
    pattern: '(?<message>(?:ERROR: )?Unexpected bus error encountered in worker.*|(?:RuntimeError: )?(?:DataLoader worker \(pid \d+\) is killed by signal: Bus error|unable to write to file </torch_|unable to allocate shared memory).*|Error while (?:creating|attaching to) shared memory segment.*|^OSError: \[Errno 28\] .*/dev/shm.*)'
    set:
      kind: host-oom
      advice: The pod's /dev/shm is too small. Mount an emptyDir with medium Memory at /dev/shm, or use fewer DataLoader
        workers.
  - name: worker-killed
    event: failure
    keyword: 'killed by signal: Killed'
    pattern: '(?<message>(?:RuntimeError: )?DataLoader worker \(pid \d+\) is killed by signal: Killed.*)'
    set: {kind: killed}
  - name: host-allocation
    event: failure
    keyword: [Failed to alloc, HOST_MEM_ALLOC, MemoryError, 'bad_alloc', 'allocate memory']
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>Failed to alloc(?:ate)? HOST memory.*|NRT_FAIL_HOST_MEM_ALLOC.*|(?<![\w])(?:_Array)?MemoryError.*|std::bad_alloc|(?:DefaultCPUAllocator: can''t|OSError: \[Errno 12\] Cannot) allocate memory.*)'
    set: {kind: host-oom}
  - name: device-allocation
    event: failure
    keyword: [Failed to alloc, Allocation Failure, NRT_RESOURCE, 'neuron::alloc::lazy', OutOfMemoryError, RESOURCE_EXHAUSTED]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?(?:.*?\[rank(?<rank>\d+)\]:)?.*?(?<message>(?:\w+Error: )?(?:Failed to alloc(?:ate)? (?:DEVICE memory|[\d.]+ ?[KMG]?B\b|\d+ bytes on DEVICE|(?:nrt )?tensor)|nrt_tensor_allocate status=4|NRT_RESOURCE\b|neuron::alloc::lazy|OutOfMemoryError|RESOURCE_EXHAUSTED).*)'
    set: {kind: device-oom}
  - name: scratchpad-full
    event: failure
    keyword: [ONE TMPBUF, one tmpbuf]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Number of ONE TMPBUF pages requested exceeded|Failed to reserve one tmpbuf).*)'
    set:
      kind: device-oom
      advice: The graph's intermediate tensors do not fit in the device's scratchpad. Use a smaller batch or sequence,
        or more ranks.
  - name: cores-taken
    event: failure
    keyword: [') not available', cores busy, NOT_ENOUGH_NC]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Virtual |Logical )?Neuron ?Core\(s\) not available.*|cores busy.*|NRT_LOAD_NOT_ENOUGH_NC.*)'
    set: {kind: cores-unavailable}
  - name: too-few-cores
    event: failure
    keyword: [find a physical core, Could not find VNC id, cores are not contiguous]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Unable to find a physical core|Could not find VNC id|Neuron cores are not contiguous).*)'
    set:
      kind: cores-unavailable
      advice: The cores that were asked for are not all there, or not side by side. Match the ranks,
        NEURON_RT_VISIBLE_CORES and the logical-core setting to the claim.
  - name: no-device
    event: failure
    keyword: [No neuron device, Could not open the nd, determine Neuron Driver, num_devices > 0]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:No neuron device available|Could not open the nd\d+|Unable to determine Neuron Driver version|(?:RuntimeError: .{0,40})?PJRT_Client_Create: .*!\(num_devices > 0\)).*)'
    set:
      kind: cores-unavailable
      advice: The container has no Neuron device. Check the pod's resource claim, and the driver on the node.
  - name: driver-too-old
    event: failure
    keyword: [requires Neuron Driver, not compatible with the installed, failed programming the engine]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:This runtime requires Neuron Driver|(?:This Neuron Runtime .{0,40} is )?not compatible with the installed aws-neuron|failed programming the engine).*)'
    set:
      kind: version-mismatch
      advice: The node's driver is older than the image's runtime needs. Upgrade aws-neuronx-dkms on the node and reload
        it, or use an older image.
  - name: neff-version
    event: failure
    keyword: [NEFF version, hardware operator code, an incompatible, UNSUPPORTED_NEFF_VERSION]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:NEFF version(?: mismatch|: .* not supported)|Unsupported hardware operator code|Attempting to load an incompatible model|NRT_UNSUPPORTED_NEFF_VERSION).*)'
    set:
      kind: version-mismatch
      advice: This runtime cannot load what that compiler made. Take neuronx-cc, the runtime and the collectives from
        one SDK release, and clear the compile cache.
  - name: collectives-library
    event: failure
    keyword: libnccom
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Error opening libnccom).*)'
    set:
      kind: version-mismatch
      advice: The collectives library is missing. Install the aws-neuronx-collectives that matches the runtime, or add
        its directory to LD_LIBRARY_PATH.
  - name: binary-mismatch
    event: failure
    keyword: [undefined symbol, compiled against API version]
    pattern: '(?<message>(?:^|(?<=\]: ))(?:(?:Import|OS)Error: .*(?:neuron|_XLAC|libnrt).*undefined symbol|RuntimeError: module compiled against API version).*)'
    set:
      kind: version-mismatch
      advice: A compiled package was built against another version of torch, numpy or the runtime. Install the versions
        that its SDK release lists.
  - name: device-left-running
    event: failure
    keyword: [engines are running, Timestamp program stop, UNIT_UNRECOVERABLE]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:CRITICAL HW ERROR: )?One or more engines are running|Timestamp program stop timeout|NRT_EXEC_UNIT_UNRECOVERABLE).*)'
    set:
      kind: runtime-error
      advice: The device is stuck and needs a reset. Relaunch on another node, or stop everything that uses it and
        reload the neuron driver.
  - name: repairable-memory
    event: failure
    keyword: [HW_ERR_REPAIRABLE, reload the neuron driver or reboot]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:NRT_EXEC_HW_ERR_REPAIRABLE|Uncorrectable HBM memory error(?=.*reload the neuron driver)).*)'
    set:
      kind: runtime-error
      advice: Device memory had an error that can be repaired. Distrust this run's output, and reload the neuron driver
        or reboot the node.
  - name: hardware
    event: failure
    keyword: [Uncorrectable, in an abort state, HW_ERR_HBM_UE, HW_ERR_NC_UE, HW_ERR_DMA_ABORT, NRT_HW_ERROR]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Uncorrectable (?:HBM )?memory error|DMA \w+ engine \d+ is in an abort state|NRT_EXEC_HW_ERR_(?:HBM_UE|NC_UE|DMA_ABORT)|NRT_HW_ERROR).*)'
    set:
      kind: runtime-error
      advice: The device reported a hardware error. Relaunch on another node, and have this one replaced.
  - name: bad-index
    event: failure
    keyword: [out-of-bound access, Out of bounds access, NRT_EXEC_OOB]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:failed to run .{1,80}?)?due to out-of-bound access|Out of bounds access on model|NRT_EXEC_OOB).*)'
    set:
      kind: runtime-error
      advice: A graph indexed outside a tensor. Check token ids and gather and scatter indices;
        NEURON_RT_DBG_DUMP_INPUTS_ON_ERR=1006 saves the inputs.
  - name: notification-overflow
    event: failure
    keyword: [SW_NQ_OVERFLOW, caused by DGE notifications]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:NRT_EXEC_SW_NQ_OVERFLOW|execution timeout .*caused by DGE notifications).*)'
    set:
      kind: runtime-error
      advice: The device's notification queue overflowed. Set NEURON_RT_ENABLE_DGE_NOTIFICATIONS=0.
  - name: custom-operator
    event: failure
    keyword: GPSIMD EXCEPTION
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:GPSIMD EXCEPTION OCCURRED).*)'
    set:
      kind: runtime-error
      advice: A custom operator faulted on the device. If NEURON_RT_RESET_CORES is 0, unset it; otherwise check the
        operator's code.
  - name: old-kernel
    event: failure
    keyword: SPROT remap
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:SPROT remap destination address must be aligned).*)'
    set:
      kind: version-mismatch
      advice: The node's kernel has a known fault in aligned allocation. Upgrade the kernel, and reboot.
  - name: unsupported-topology
    event: failure
    keyword: Unsupported topology
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Unsupported topology\. ).*)'
    set:
      kind: runtime-error
      advice: The device cannot run collectives over this many ranks. Launch one of the numbers that the line lists.
  - name: group-not-allowed
    event: failure
    keyword: less channels than
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>global comm \(\d+\) has less channels than.*)'
    set:
      kind: runtime-error
      advice: Collectives cannot run over this group of ranks. Across nodes, check that each pod has all its EFA
        devices; on one node, choose other degrees of parallelism.
  - name: no-efa
    event: failure
    keyword: run multi-instance workload
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Unable to run multi-instance workload).*)'
    set:
      kind: runtime-error
      advice: Collectives between nodes need EFA. Request the EFA devices for the pod, and put libfabric and the OFI
        plugin in the image.
  - name: fork-safety
    event: failure
    keyword: requires setting FI_EFA_FORK_SAFE
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Linux kernel \S+ requires setting FI_EFA_FORK_SAFE).*)'
    set:
      role: suspect
      kind: runtime-error
      advice: On this kernel collectives between nodes are off. Set FI_EFA_FORK_SAFE=1.
  - name: bootstrap-address
    event: failure
    keyword: [No usable listening interface, No interface found in the same, Invalid NCCL_COMM_ID]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:No usable listening interface|No interface found in the same subnet|Invalid NCCL_COMM_ID).*)'
    set:
      kind: runtime-error
      advice: The ranks cannot reach each other. Set NEURON_RT_ROOT_COMM_ID to an IPv4 address, or a name of at most 63
        characters that resolves, and a port.
  - name: too-many-files
    event: failure
    keyword: Too many open files
    pattern: '^(?:.*? (?<pid>\d+):\d+ )?.*?(?<message>(?:Call to \w+|Socket creation) failed : Too many open files)'
    set:
      kind: runtime-error
      advice: The collectives ran out of file descriptors. Raise `ulimit -n` before the launch.
  - name: mismatched-collectives
    event: failure
    keyword: [mismatched collectives, no_hier no_mesh]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:mismatched collectives between peers|no_hier no_mesh).*)'
    set:
      kind: collective-timeout
      advice: The ranks did not agree on a collective. Check that all run the same graphs, in groups that the topology allows.
  - name: execution-timeout
    event: failure
    keyword: execution completion notification
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:inference|execution) timeout \(\d+ ms\).*execution completion notification).*)'
    set:
      role: symptom
      kind: collective-timeout
      advice: A graph did not finish in time. Look for a rank that failed first. If the graph is only slow, raise
        NEURON_RT_EXEC_TIMEOUT; if it hangs on one node alone, replace that node.
  - name: collective-timeout
    event: failure
    keyword: [FATAL-RT-UNDEFINED, execution timeout, uspected hang, missing collectives status, is stuck after all,
              HW_ERR_COLLECTIVES, NRT_TIMEOUT, collective operation timeout, Timed out waiting, Socket Timeout,
              monitoredBarrier, 'ProcessGroupNCCL''s watchdog got stuck']
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:inference|execution) timeout \(\d+ ms\)|missing collectives status|[Ss]uspected hang|execution on model \S+ is stuck after|NRT_EXEC_HW_ERR_COLLECTIVES|NRT_TIMEOUT|Watchdog caught collective operation timeout|Timed out waiting \d+ms for|Socket Timeout|Ranks? [\d, ]+ failed to pass monitoredBarrier|ProcessGroupNCCL''s watchdog got stuck).*)'
    set: {role: symptom, kind: collective-timeout}
  - name: store-timeout
    event: failure
    keyword: [waiting for clients, wait timeout after, client socket has timed out, RendezvousTimeoutError,
              store based barrier, Wait timeout, Application timeout caused, Barrier timed out]
    pattern: '(?<message>(?:(?<![\w.])[\w.]{0,60}(?:Error|Exception): |what\(\): +).{0,300}?(?:Timed out after \d+ seconds waiting for clients|[Ww]ait timeout|client socket has timed out|Timed out initializing process group in store based barrier|Application timeout caused pair closure|Barrier timed out).*|^[\w.]*RendezvousTimeoutError.*)'
    set:
      role: symptom
      kind: collective-timeout
      advice: A rank never joined the others. Find the one that did not start or died first, and check the number of
        ranks, MASTER_ADDR and MASTER_PORT.
  - name: peer-gone
    event: failure
    keyword: [by peer, Broken pipe, remote process exited, 'failed to recv, got 0',
              'Failed to recv, got 0', RendezvousConnectionError, 'instance of ''gloo::']
    pattern: '(?<message>(?:\w*Error:|^what\(\):).*(?:Connection (?:closed|reset) by peer|Broken pipe|remote process exited|[Ff]ailed to recv, got 0 bytes).*|RendezvousConnectionError: .*|^terminate called after throwing an instance of ''gloo::IoException'')'
    set:
      role: symptom
      kind: exception
      advice: This rank lost a peer that died first and left no message. Check the pod's memory and events.
  - name: port-taken
    event: failure
    keyword: ddress already in use
    pattern: '(?<message>(?<![\w.])[\w.]{0,60}Error: The server socket has failed to listen.*ddress already in use.*)'
    set:
      kind: exception
      advice: Another process holds the launcher's port. Wait for the previous launch to end, or give torchrun another
        --master_port.

  # ---- The runtime's status codes, by number or by name. Those that say little yield to the line that says more. ----
  - name: status-no-memory
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:4)\b).*)'
    set: {kind: device-oom}
  - name: status-no-host-memory
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:11)\b).*)'
    set: {kind: host-oom}
  - name: status-no-cores
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code, NRT_EXEC_NC_BUSY]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:NRT_EXEC_NC_BUSY|(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:9|1005)\b).*)'
    set: {kind: cores-unavailable}
  - name: status-version
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:10)\b).*)'
    set: {kind: version-mismatch}
  - name: status-timeout
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:5|1200)\b).*)'
    set: {role: symptom, kind: collective-timeout}
  - name: status-hardware
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:6|101|120[1235])\b).*)'
    set:
      role: echo
      kind: runtime-error
      advice: The device reported a hardware error. Relaunch on another node, and have this one checked.
  - name: status-bad-input
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code, NRT_EXEC_BAD_INPUT]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:NRT_EXEC_BAD_INPUT|(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:1002|1006)\b).*)'
    set:
      role: echo
      kind: runtime-error
      advice: A graph was given inputs that it cannot take. Check their number, shapes and types, and any indices in
        them.
  - name: status-not-a-number
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code, WITH_NUM_ERR,
              SUBTYPE_NUMERICAL]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:NRT_EXEC_COMPLETED_WITH_NUM_ERR|INFER_ERROR_SUBTYPE_NUMERICAL|(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:1003)\b).*)'
    set:
      role: echo
      kind: runtime-error
      advice: A graph produced NaN. Check its inputs and weights, then try the operation in higher precision.
  - name: status-network
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code, NETWORK_PROXY_FAILURE]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:NRT_NETWORK_PROXY_FAILURE|(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:1206)\b).*)'
    set:
      role: echo
      kind: runtime-error
      advice: A transfer over EFA failed. Look for a node that failed first, then check the EFA devices and their
        security group.
  - name: status-misuse
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code, 'Failure: NRT_']
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:NRT_(?:INVALID_HANDLE|QUEUE_FULL|UNINITIALIZED|CLOSED)\b|(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:3|7|13|14)\b).*)'
    set:
      role: echo
      kind: runtime-error
      advice: The runtime was called before it began, after it closed or with its queue full. Check for a fork, and for
        work left running at exit.
  - name: runtime-status
    event: failure
    keyword: [' status=', 'h status ', 'with err: ', to execute, 'load NN:', us code, 'Failure: NRT_', NrtError,
              'n Runtime: ', n Runtime could, 'ces, error:', nrt_init failed]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:Failure: NRT_\w+ in|NrtError: |(?:RuntimeError: )?(?:Failed to initialize Neuron Runtime|The PyTorch Neuron Runtime could not be initialized)|Failed to initialize devices|nrt_init failed|(?:\w+Error: .*?)?(?:(?:nrt_\w+:? |Could not load the model |Failed to execute (?:the )?model\b.*?)(?:status[= ]|error: )|Inference completed with err: |Failed to load NN: .*err: |Neuron Runtime: status code )(?:[1-9]\d*)\b).*)'
    set: {role: echo, kind: runtime-error}
  - name: runtime-waiting
    event: failure
    keyword: [closed by remote peer, Missing infer_status, number of CC notifications]
    pattern: '^(?:.*? (?<pid>\d+):\d+ +ERROR )?.*?(?<message>(?:(?:[RT]X, )?connection closed by remote peer|Missing infer_status notification|Unexpected number of CC notifications).*)'
    set: {role: hint}
  - name: runtime-error
    event: failure
    keyword: ' ERROR '
    starts: 'ERROR '
    pattern: '(?:(?<!\d)(?<pid>\d++):\d++ +ERROR +[A-Z]{2,8}|ERROR +(?:NRT|TDRV|NMGR|ENC|HAL|NEFF)):\w++ +(?:[\w:. -]*?\d+:\d+ +ERROR +\w+:\w+ +){0,8}(?<message>\S.*)'
    set: {role: suspect, kind: runtime-error}

  # ---- Python, and the system ----
  - name: fatal-signal
    event: failure
    keyword: [Fatal Python error, Segmentation fault]
    pattern: '(?<message>^Fatal Python error: (?:Segmentation fault|Bus error|Illegal instruction).*|(?:^|line \d+: +\d+ )Segmentation fault.*)'
    set: {kind: crashed}
  - name: uncaught-in-native-code
    event: failure
    keyword: terminate called
    starts: 'what():'
    pattern: '(?<message>terminate called (?:after throwing an instance of .*|without an active exception)|^what\(\): .*)'
    set:
      role: echo
      kind: crashed
      advice: C++ code threw an exception that nothing caught. Read its what() line, and relaunch with
        TORCH_SHOW_CPP_STACKTRACES=1 to see where.
  - name: failed-check
    event: failure
    keyword: ['Check failed: ', double free or corruption, Assertion `]
    pattern: '(?<message>(?:^|(?<=: ))F(?:\d{4})? .{0,200}?Check failed: .*|^double free or corruption.*|^\S+: \S+:\d+: .*Assertion `.*'' failed.*)'
    set: {role: echo, kind: crashed}
  - name: profiler-trouble
    event: failure
    starts: [Could not start native profiler, Error stopping profiler]
    pattern: '^'
    set: {role: hint}
  - name: traceback
    event: traceback
    starts: Traceback (most recent call last)
    pattern: '^'
  - name: chained-exception
    event: failure
    starts: [During handling of the above exception, The above exception was the direct cause]
    pattern: '^'
    set: {role: hint}
  - name: interrupted
    event: failure
    keyword: KeyboardInterrupt
    pattern: '(?:^(?:\^C)*|\[rank(?<rank>\d+)\]: ?|/s\]|/it\])(?<message>KeyboardInterrupt)(?:KeyboardInterrupt)*:?$'
    set:
      role: echo
      kind: killed
      advice: The process was interrupted, as by Ctrl-C. Relaunch if that was not meant; the traceback above shows what
        it was doing.
  - name: cancelled
    event: failure
    keyword: CancelledError
    pattern: '^(?<message>[\w.]*CancelledError\b.*)'
    set:
      role: symptom
      kind: exception
      advice: A task was cancelled because something else stopped the program. Read the lines around this one.
  - name: exception
    event: failure
    keyword: ['Error: ', onError, edError, xception]
    pattern: '(?:^\.*|^\| |\[rank(?<rank>\d+)\]: ?(?: +\| )?|/s\]|/it\])(?<message>(?:[a-z_][\w.]*\.)?(?:[A-Z]\w*Error|\w*Exception)(?:: .*|:?$))'
    set: {kind: exception}
  - name: wrong-command
    event: failure
    keyword: ['.py: error: ', ': can''t open file ', ': No module named ']
    pattern: '^(?<message>\S+\.py: error: .*|\S*python[\d.]*: (?:can''t open file|No module named) .*)'
    set:
      role: suspect
      kind: other
      advice: The program did not start. Check its path and options in the Job's script against the branch that was cloned.
  - name: logged-exception
    event: failure
    keyword: 'EXCEPTION '
    pattern: '\bEXCEPTION (?<message>[A-Z]\w*(?:Error|Exception)\(.*\))'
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
  - name: output-missing
    event: note
    starts: [NO mp4 for, no mp4s, 'SKIP ', 'videos: 0 ']
    pattern: '^(?:NO mp4 for |no mp4s$|SKIP \S+: not found|videos: 0 mp4)'
    set: {kind: missing}
    continue: true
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
  - name: step-failed
    event: failure
    starts: NO valid per-NEFF
    pattern: '^'
    set: {role: hint}

  # ---- Last: Neuron's other lines, which say only that this is a log of a Neuron program ----
  - name: neuron-remark
    event: chatter
    keyword: [Using a cached neff, '||NEURON_C', '||NCC_WRAPPER', xcc.driver, 'onx-cc]', ' CCOM WARN ', ' CCOM INFO ',
              'O:Neuron']
    pattern: '^'
