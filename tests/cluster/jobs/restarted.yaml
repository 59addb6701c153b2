# The first attempt crashes and the second runs on. A relaunch saves both logs before it deletes the pod.
apiVersion: batch/v1
kind: Job
metadata: {name: restarted}
spec:
  backoffLimit: 3
  template:
    spec:
      restartPolicy: OnFailure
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
              [ ! -e /scratch/tried ] || exec sleep 300
              touch /scratch/tried
              echo "=== [2/3] CLEAN RUN ==="
              STANDIN_FAULT=hbm $run
          volumeMounts: [{name: models, mountPath: /var/mdl}, {name: scratch, mountPath: /scratch}]
      volumes: [{name: models, persistentVolumeClaim: {claimName: models}}, {name: scratch, emptyDir: {}}]
