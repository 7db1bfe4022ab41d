# Anthropic's models: Haiku, Sonnet and Opus
default_provider: anthropic
routing:
  tiers:
    SIMPLE: [anthropic/claude-haiku-5-5]
    MEDIUM: [anthropic/claude-sonnet-5-5]
    COMPLEX: [anthropic/claude-opus-5-5]
    RESEARCH: [anthropic/claude-opus-5-5]
    REASONING: [anthropic/claude-opus-5-5]
