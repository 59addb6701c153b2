%YAML 1.1
---
base: &base {p: 1, q: [on, ~, 0644, 0x1F, 1_000, 1.10, 9007199254740993]}
more: {<<: [*base, {r: !!str 2}], p: "\u00e9\n"}
? text
: >-
  folded
  lines
...
