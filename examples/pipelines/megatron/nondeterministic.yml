version: 1
policy:
  rules:
    - {match: {metric: "*loss"}, tolerance: 5%, two_sided: true, misses: 1%}
    - {match: {metric: num-zeros}, tolerance: 20%, two_sided: true, misses: 1%}
    - {match: {metric: iteration-time}, tolerance: 5%, two_sided: true, window: [5, 20]}
