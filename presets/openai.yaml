# OpenAI's models, from Luna for simple work to Astra for proofs
default_provider: openai
routing:
  tiers:
    SIMPLE: [openai/gpt-6-luna]
    MEDIUM: [openai/gpt-6.1-terra]
    COMPLEX: [openai/gpt-6.2-sol]
    RESEARCH: [openai/gpt-6.2-sol]
    REASONING: [openai/gpt-6.2-astra]
