# Several makers' models with one OpenRouter key
default_provider: openrouter
providers:
  # Removed, so that a name like openai/gpt-4o is OpenRouter's.
  openai: null
  anthropic: null
  openrouter:
    base_url: https://openrouter.ai/api/v1
    api_key_env: OPENROUTER_API_KEY
routing:
  tiers:
    SIMPLE: [openrouter/deepseek/deepseek-v4-flash]
    MEDIUM: [openrouter/deepseek/deepseek-v4-pro]
    COMPLEX: [openrouter/openai/gpt-6.2-sol]
    RESEARCH: [openrouter/openai/gpt-6.2-sol]
    REASONING: [openrouter/anthropic/claude-fable-5.2]
