# Fully local, on vLLM; set local.model to the model that it serves
default_provider: vllm
providers:
  openai: null
  anthropic: null
  ollama: null
  vllm:
    base_url: http://127.0.0.1:8000/v1
    local: true
local:
  model: vllm/Qwen/Qwen3-4B
  concurrency: 32
routing:
  rewrite: auto
