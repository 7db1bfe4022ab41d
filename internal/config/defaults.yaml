listen: 127.0.0.1:8402
providers:
  openai:
    base_url: https://api.openai.com/v1
    api_key_env: OPENAI_API_KEY
  anthropic:
    base_url: https://api.anthropic.com/v1
    kind: anthropic
    api_key_env: ANTHROPIC_API_KEY
  ollama:
    base_url: http://127.0.0.1:11434/v1
    kind: ollama
    local: true
local:
  model: ollama/qwen3:4b-instruct
  max_context: 32768
  concurrency: 4
  queue: 64
routing:
  rewrite: down
  judge: embedded
  judge_timeout: 2s
privacy:
  mode: enforce
  private: local
  kinds:
    PERSON: S2
    EMAIL: S2
    PHONE: S2
    ADDRESS: S2
    DOB: S2
    IP: S2
    CARD: S2
    IBAN: S2
    SSN: S2
    NATIONAL_ID: S2
    SECRET: S2
    CUSTOM: S2
    PASSWORD: S3
    PRIVATE_KEY: S3
    PAYROLL: S3
    MEDICAL: S3
    FINANCIAL: S3
  history: local
  unscannable: allow
  rules:
    credential_files: S3
    env_files: S3
  checkpoints:
    user_message: [rules]
    tool_call: [rules]
    tool_result: [rules]
  detector_timeout: 1m
files:
  ocr: true
  languages: [eng]
  timeout: 1m
redact:
  style: marker
  hint: true
memory:
  max_notes: 6
  max_tokens: 800
  timeout: 1s
  min_similarity: 0.5
  distil: true
admin:
  listen: 127.0.0.1:8403
limits:
  max_body_bytes: 33554432
  max_bytes_in_flight: 268435456
  connect_timeout: 10s
  first_byte_timeout: 10m
  idle_timeout: 5m
  client_timeout: 1m
  shutdown_grace: 2m
governor:
  loop: {repeats: 3, window: 10}
  commands: block
audit:
  payload_retention: 720h
log:
  level: info
  format: json
