# Fully local, on LM Studio; set local.model to the model that it serves
default_provider: lmstudio
providers:
  openai: null
  anthropic: null
  ollama: null
  lmstudio:
    base_url: http://127.0.0.1:1234/v1
    local: true
local:
  model: lmstudio/qwen/qwen3-4b
  concurrency: 32
routing:
  rewrite: auto
