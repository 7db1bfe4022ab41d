# sluice reloads this file when it changes. Only the pod itself can reach these addresses.
listen: 127.0.0.1:8402
admin:
  listen: 127.0.0.1:8403
providers:
  ollama:
    base_url: http://127.0.0.1:11434/v1
local:
  model: ollama/qwen3:4b-instruct # as MODEL in deployment.yaml
routing:
  judge: hybrid
