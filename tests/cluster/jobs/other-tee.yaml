# An unrelated tee comes before two passes whose files have unknown names.
apiVersion: batch/v1
kind: Job
metadata: {name: other-tee}
spec:
  backoffLimit: 0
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
              mkdir -p /tmp/results; until [ -e /var/mdl/gates/start ]; do sleep 0.1; done
              (sleep 3; echo installed) | tee /tmp/pip.log | tail -1
              echo "=== [1/2] PROFILED RUN ==="
              NEURON_PROFILE_ENABLE=1 $run 2>&1 | tee /tmp/results/run1.log | grep -E "$keep"
              echo "=== [2/2] CLEAN RUN ==="
              $run 2>&1 | tee /tmp/results/run2.log | grep -E "$keep"
              echo "  Done! Rolling Forcing benchmark complete"
          volumeMounts: [{name: models, mountPath: /var/mdl}, {name: scratch, mountPath: /scratch}]
      volumes: [{name: models, persistentVolumeClaim: {claimName: models}}, {name: scratch, emptyDir: {}}]
