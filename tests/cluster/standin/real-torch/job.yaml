# The real torchrun and real collectives, as two pods of two ranks: see torch_job in tests/support/cluster.py.
# `local-cluster install` puts PyTorch in /opt/torch. The cluster has no DNS, so pod 0 leaves its address on the volume.
apiVersion: batch/v1
kind: Job
metadata:
  name: rf-torch
spec:
  backoffLimit: 0
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: bench
          image: localhost/bench:test
          command:
            - /bin/bash
            - "-ec"
            - |
              PATH=/opt/torch/bin:$PATH
              mkdir -p /tmp/results
              meeting=/var/mdl/master-$JOB_UID
              [ "$JOB_COMPLETION_INDEX" != 0 ] || echo "$POD_IP" >$meeting
              until [ -s $meeting ]; do sleep 0.2; done
              echo "=== [2/3] CLEAN RUN (NO device profiler) ==="
              PROFILE_E2E_PIPELINE=1 torchrun --nnodes "$NODES" --node_rank "$JOB_COMPLETION_INDEX" --nproc_per_node "$NPROC" \
                --master_addr "$(cat $meeting)" --master_port 29500 /var/mdl/standin/real-torch/e2e_pipeline.py \
                2>&1 | tee /tmp/results/clean.txt | grep -iE "T5:|block +[0-9]|fps|TFLOPS|MFU|FAILED|Error" || true
              echo "  Done! Rolling Forcing benchmark complete"
          env:
            - {name: NODES, value: "2"}
            - {name: NPROC, value: "2"}
            - {name: PYTHONUNBUFFERED, value: "1"}
            - {name: GLOO_SOCKET_IFNAME, value: eth0}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: JOB_UID, valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}}
          volumeMounts:
            - {name: models, mountPath: /var/mdl}
            - {name: torch, mountPath: /opt/torch, readOnly: true}
            - {name: libraries, mountPath: /usr/lib/x86_64-linux-gnu, readOnly: true}
      volumes:
        - {name: models, persistentVolumeClaim: {claimName: models}}
        - {name: torch, hostPath: {path: /opt/torch}}
        - {name: libraries, hostPath: {path: /usr/lib/x86_64-linux-gnu}}
