# sluice reloads this file when it changes. It holds no provider's key: each client's own is passed on.
listen: 0.0.0.0:8402
admin:
  listen: 0.0.0.0:8403
providers:
  ollama:
    base_url: http://ollama:11434/v1
local:
  model: ollama/qwen3:4b-instruct # as MODEL in compose.yaml
routing:
  judge: hybrid
