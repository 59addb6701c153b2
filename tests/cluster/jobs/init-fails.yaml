# An init container fails. The cause is its own last line, with its exit code.
apiVersion: batch/v1
kind: Job
metadata: {name: init-fails}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      initContainers:
        - {name: clone, image: "busybox:stable", command: [sh, -c, "echo 'fatal: Remote branch fuse not found in upstream origin'; exit 128"]}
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
              echo "=== [2/3] CLEAN RUN ==="
              $run 2>&1 | tee /tmp/results/clean.txt | grep -E "$keep"
              echo "  Done! Rolling Forcing benchmark complete"
          volumeMounts: [{name: models, mountPath: /var/mdl}, {name: scratch, mountPath: /scratch}]
      volumes: [{name: models, persistentVolumeClaim: {claimName: models}}, {name: scratch, emptyDir: {}}]
