workload:
  gpus: 64
