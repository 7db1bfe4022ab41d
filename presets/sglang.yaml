# Fully local, on SGLang; set local.model to the model that it serves
default_provider: sglang
providers:
  openai: null
  anthropic: null
  ollama: null
  sglang:
    base_url: http://127.0.0.1:30000/v1
    local: true
local:
  model: sglang/Qwen/Qwen3-4B
  concurrency: 32
routing:
  rewrite: auto
