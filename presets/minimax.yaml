# MiniMax's models: Flash for everyday work, M3 for the rest
default_provider: minimax
providers:
  minimax:
    base_url: https://api.minimax.io/v1
    api_key_env: MINIMAX_API_KEY
routing:
  tiers:
    SIMPLE: [minimax/MiniMax-M3.1-Flash]
    MEDIUM: [minimax/MiniMax-M3.1-Flash]
    COMPLEX: [minimax/MiniMax-M3]
    RESEARCH: [minimax/MiniMax-M3]
    REASONING: [minimax/MiniMax-M3]
