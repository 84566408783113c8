version: 1
read:
  - files: "*.log"
    rename: {elapsed time per iteration: iteration-time, num zeros: num-zeros}
policy:
  rules:
    - {match: {metric: "*loss"}, tolerance: 5%, two_sided: true, misses: 1%}
    - {match: {metric: num-zeros}, tolerance: 20%, two_sided: true, misses: 1%}
    - {match: {metric: iteration-time}, tolerance: 5%, two_sided: true, window: [5, 20]}
