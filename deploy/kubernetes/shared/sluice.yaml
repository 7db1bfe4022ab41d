# sluice reloads this file when it changes.
listen: 0.0.0.0:8402
admin:
  listen: 0.0.0.0:8403
auth:
  keys:
    - name: app
      key_env: APP_KEY # from the Secret named sluice
providers:
  ollama:
    base_url: http://ollama:11434/v1
local:
  model: ollama/qwen3:4b-instruct # as MODEL in ollama.yaml
routing:
  judge: hybrid
