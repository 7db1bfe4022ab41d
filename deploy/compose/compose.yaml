name: sluice
services:
  sluice:
    build: ../..
    image: sluice:local
    pull_policy: build
    command: [serve]
    environment:
      SLUICE_CONFIG: /etc/sluice/sluice.yaml
      # Without a token the admin port serves only /metrics and /healthz.
      SLUICE_ADMIN__TOKEN: ${DASHBOARD_TOKEN:-}
    ports:
      - 127.0.0.1:8402:8402
      - 127.0.0.1:8403:8403
    volumes:
      # The folder, since a mounted file does not follow an editor's rename.
      - ./config:/etc/sluice:ro
      - marker-key:/home/sluice
    healthcheck:
      # With a URL the probe reads no config, so an edit that sluice refuses does not fail it.
      test: [CMD, /sluice, probe, "http://127.0.0.1:8402/readyz"]
      interval: 10s
      timeout: 5s
    depends_on: [ollama]
    stop_grace_period: 130s # limits.shutdown_grace, and a margin
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  ollama:
    image: docker.io/ollama/ollama:0.24.0
    # The pull runs beside the server, so nothing waits for it.
    entrypoint:
      - /bin/sh
      - -c
      - (until ollama show "$$MODEL" >/dev/null 2>&1 || ollama pull "$$MODEL"; do sleep 5; done) & exec ollama serve
    environment:
      MODEL: qwen3:4b-instruct # as local.model in config/sluice.yaml
      OLLAMA_HOST: 0.0.0.0:11434
      OLLAMA_NO_CLOUD: "1"
      OLLAMA_KEEP_ALIVE: "-1" # a judge that must first be loaded misses its timeout
    volumes:
      - models:/root/.ollama
    tmpfs: [/tmp]
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  marker-key:
  models:
