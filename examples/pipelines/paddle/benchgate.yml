version: 1
policy:
  max_runs: 2
  rules:
    - {match: {metric: "*"}, ignore: true}
    - {match: {metric: best_total}, ignore: false, doubt: 15%, tolerance: 30%, compare_to: last}
