# Google's Gemini models, through their OpenAI-compatible endpoint
default_provider: gemini
providers:
  gemini:
    base_url: https://generativelanguage.googleapis.com/v1beta/openai
    api_key_env: GEMINI_API_KEY
routing:
  tiers:
    SIMPLE: [gemini/gemini-3.5-flash-lite]
    MEDIUM: [gemini/gemini-3.8-flash]
    COMPLEX: [gemini/gemini-4-neon]
    RESEARCH: [gemini/gemini-4-neon]
    REASONING: [gemini/gemini-4-carbon]
