# The first container is a sidecar that ends well. The run has failed, with device-oom in the second.
apiVersion: batch/v1
kind: Job
metadata: {name: sidecar-first}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 2
      containers:
        - {name: metrics, image: "busybox:stable", command: [sh, -c, "echo exporter up; sleep 8"]}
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
              STANDIN_FAULT=hbm $run
          volumeMounts: [{name: models, mountPath: /var/mdl}, {name: scratch, mountPath: /scratch}]
      volumes: [{name: models, persistentVolumeClaim: {claimName: models}}, {name: scratch, emptyDir: {}}]
