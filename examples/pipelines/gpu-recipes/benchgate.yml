version: 1
read:
  - files: dllogger.json
    params: {accelerator: h100}
    window: [10, 30]
    models: {chat-30b: 1.2e15}   # FLOPs for one sample, forward and backward
