version: 1
policy:
  rules:
    # Without a rule, as for the loss here, a curve must match at every step.
    - {match: {metric: iteration-time}, tolerance: 5%, two_sided: true, window: [5, 20]}
