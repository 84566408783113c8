version: 1
project: kernels
testbed: h100
read:
  - files: "*.log"
    benchmark: decode
    testbed: h100
    unit: ms
    better: lower
    params: {dtype: bf16}
    name_pattern: 'seed(?<seed>\d+)'
    drop_params: [seed]
    rename: {took: time}
    lines: [{pattern: 'took (?<value>[\d.]+)', benchmark: decode, metric: took, unit: ms, better: lower}]
  - files: report.json
    json: [{each: $.runs.*, benchmark: $key, value: .ms, metric: time, unit: ms, better: lower, params: {n: .n}}]
    derive: [{metric: rate, formula: n / time, unit: token/s, better: higher}]
  - {files: triton.csv, format: triton-csv, axes: [N]}
  - {files: tiles.csv, columns: {fill: param, took: metric, tag: ignore, p99: lower, hits: higher, count: unitless}}
  - {files: dllogger.json, window: [10, 30], peaks: {my-chip: {bf16: 1300}}, models: {chat-30b: 1.2e15}}
policy:
  false_alarms: 1%
  max_runs: 3
  against: history
  on_inconclusive: stop
  on_no_baseline: stop
  on_missing: warn
  expect: [kernels]
  skip_label: no-benchmarks
  rules:
    - {match: {testbed: "*", benchmark: "gemm*"}, min_effect: 2%}
    - {match: {metric: loss}, tolerance: 5%, absolute_tolerance: 0.1, two_sided: true, misses: 1}
    - {match: {metric: step time}, doubt: 15%, compare_to: last, window: [30, 45]}
    - {match: {metric: BLEU}, floor: 37, ceiling: 100}
    - {match: {metric: checksum}, same_across: [tensor_parallel]}
    - {match: {params: {dtype: fp8}}, ignore: true}
