# A benchmark Job with none of the mistakes that `rftop check` knows, and much that only looks like one.
apiVersion: batch/v1
kind: Job
metadata:
  name: sound
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      resourceClaims:
        - {name: cores, resourceClaimTemplateName: m-trn2}
      containers:
        - name: bench
          image: localhost/bench:test
          command:
            - /bin/bash
            - -ec
            - |
              set -uo pipefail
              # Never export NEURON_LOGICAL_NC_CONFIG=1, or pass --t5_cpu: the claim decides.
              BRANCH="${BRANCH:-main}"
              git clone -b "$BRANCH" "https://bot:${GITHUB_TOKEN}@git.example/bench.git" /src
              echo "NEURON_LOGICAL_NC_CONFIG=${NEURON_LOGICAL_NC_CONFIG:-unset}, no CPU offload, no SQL or parquet"
              WORK=/tmp/results TRACES=/tmp/neuron_profile
              RUN="torchrun --nproc_per_node ${RANKS:-8} e2e_pipeline.py \
                --tp_degree 4"

              bundle() {
                local into="$WORK/harmony_bundle" info
                info=$(find "$TRACES" -name trace_info.pb | sort | head -1 || true)
                if [[ -z "$info" ]]; then echo "no trace"; return; fi
                find "$(dirname "$info")" -name '*.pb' -exec cp -n {} "$into/" \;
                find "$TRACES" -name '*.ntff' -exec cp -n {} "$into/" \;
                while IFS= read -r each; do cp -n "$each" "$into/"; done < <(find "$TRACES" -name '*.neff')
                echo "device traces: $(find "$into" -name '*.ntff' | wc -l)"
              }
              measure() {
                mapfile -t GRAPHS < <(find "$TRACES" -name '*.neff' | sort -u)
                for graph in "${GRAPHS[@]}"; do
                  timeout 300 neuron-profile capture -n "$graph" -s /tmp/one.ntff || continue
                  neuron-profile view -n "$graph" -s /tmp/one.ntff --output-format summary-json > "$WORK/one.json"
                done
                python3 - <<'END'
              # model.cpu() and duckdb are what not to use; it's only JSON
              print("summed")
              END
              }
              median() {
                awk '/block +[0-9]+:/ { seen[n++] = $(NF-1) }
                     END { print seen[int(n / 2)] }' "$1"
              }

              set +e +o pipefail
              echo "=== [1/3] WARMUP (not timed) ==="
              $RUN --output_folder /tmp/warmup 2>&1 | tee "$WORK/warmup.txt" | grep --line-buffered -i compil
              echo "=== [2/3] CLEAN RUN ==="
              PROFILE_E2E_PIPELINE=1 \
                $RUN --output_folder "$WORK/videos" 2>&1 | tee "$WORK/clean.txt" | grep --line-buffered fps
              median "$WORK/clean.txt"
              grep MFU "$WORK/clean.txt" | head -3
              echo "=== [3/3] PROFILED RUN ==="
              NEURON_PROFILE_ENABLE=1 NEURON_PROFILE_DIR="$TRACES" PROFILE_E2E_PIPELINE=1 \
                $RUN --output_folder /tmp/profiled 2>&1 | tee "$WORK/profiled.txt" | grep --line-buffered fps
              bundle
              measure

              OUT="/var/mdl/rolling-forcing/runs/$(date +%d%m%y%H%M%S)"
              mkdir -p "$OUT/frames"
              find "$WORK/videos" -name '*.mp4' -exec cp {} "$OUT/frames/" \;
              cp -r "$WORK/harmony_bundle" "$OUT/"
              gzip -c "$(find "$TRACES" -name trace.json | head -1)" > "$OUT/trace.json.gz"
              echo "Run dir: $OUT"
          resources:
            claims: [{name: cores}]
            requests: &size
              cpu: 24
              memory: 256Gi
            limits: *size
          env:
            - {name: BRANCH, value: main}
            - {name: TORCH_NEURONX_NEFF_CACHE_DIR, value: /tmp/neff_cache}
            - name: GITHUB_TOKEN
              valueFrom: {secretKeyRef: {name: github, key: token}}
