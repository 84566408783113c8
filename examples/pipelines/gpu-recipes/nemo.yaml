run:
  name: chat_30b
trainer:
  precision: bf16
model:
  global_batch_size: 1024
  fp8: true
  data:
    seq_length: 8192
