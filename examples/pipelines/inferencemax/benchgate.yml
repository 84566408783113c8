version: 1
policy:
  rules:
    # A few nightly runs let benchgate learn each series' noise. Until then, a fixed tolerance decides.
    - {match: {metric: "*"}, ignore: true}
    - {match: {metric: [tput_per_gpu, median_intvty, median_ttft, request_throughput]}, ignore: false, tolerance: 5%}
