# Fully local, on Ollama
default_provider: ollama
providers:
  openai: null
  anthropic: null
routing:
  rewrite: auto
