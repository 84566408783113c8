version: 1
read:
  - files: "outputs/*.txt"
    format: digest
    name_pattern: '(?<benchmark>\w+)_tp(?<tensor_parallel>\d+)_pp(?<pipeline_parallel>\d+)'
policy:
  on_no_baseline: pass
  rules:
    - {match: {metric: BLEU}, floor: 37}
    - {match: {benchmark: lambada}, floor: 0.4}
    - {match: {metric: Max diff}, ceiling: 0.04}
    - {match: {metric: output}, same_across: [tensor_parallel, pipeline_parallel]}
