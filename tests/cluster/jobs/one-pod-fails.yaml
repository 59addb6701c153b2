# Pod 0 runs out of device memory and pod 1 ends well. The run has failed, with device-oom in pod 0.
apiVersion: batch/v1
kind: Job
metadata: {name: one-pod-fails}
spec:
  backoffLimit: 0
  completionMode: Indexed
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 2
      containers:
        - name: bench
          image: localhost/bench:test
          command:
            - /bin/bash
            - -c
            - |
              export PATH=/var/mdl/standin/bin:$PATH PROFILE_E2E_PIPELINE=1 PYTHONUNBUFFERED=1 STANDIN_SPEED=80 STANDIN_PROMPTS=3
              run="torchrun --nproc_per_node 2 e2e_pipeline.py --output_folder /tmp/out"; keep="T5:|block +[0-9]|FAILED|Error"
              mkdir -p /tmp/results; sleep 3
              [ "$JOB_COMPLETION_INDEX" = 0 ] || { echo "worker done"; exit 0; }
              echo "=== [2/3] CLEAN RUN ==="
              STANDIN_FAULT=hbm $run
          volumeMounts: [{name: models, mountPath: /var/mdl}, {name: scratch, mountPath: /scratch}]
      volumes: [{name: models, persistentVolumeClaim: {claimName: models}}, {name: scratch, emptyDir: {}}]
