kind: Other
spec: {template: {spec: {containers: [{name: a, command: ["x\ny"], env: [{name: A_TOKEN, value: sesame1}]}]}}}
---
kind: List
items:
  - kind: Job
    metadata: {name: a, uid: b, labels: {job-name: a}}
    spec: {template: {spec: {containers: [{name: a, command: ["x\nz"], env: [{name: B, valueFrom: {secretKeyRef: {name: c}}}]}]}}}
