version: 1
read:
  # A log and the golden file name two metrics differently. TensorBoard events need no renaming.
  - files: "*.log"
    rename: {elapsed time per iteration: iteration-time, num zeros: num-zeros}
policy:
  rules:
    # Without a rule, as for the loss here, a curve must match at every step.
    - {match: {metric: iteration-time}, tolerance: 5%, two_sided: true, window: [5, 20]}
