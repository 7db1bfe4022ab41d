image:
  repository: registry.example/sluice # where you pushed it
  tag: local
  pullSecrets: [] # names of Secrets

# A Secret that you create. It must hold MARKER_KEY. Each of its keys becomes an environment
# variable, so it also holds the clients' and providers' keys, and SLUICE_ADMIN__TOKEN for the dashboard.
secret: sluice

# sluice.yaml, laid over what the chart sets. Pods reload it without a restart.
config:
  auth:
    keys:
      - {name: app, key_env: APP_KEY}

# An outside PostgreSQL, which makes budgets and rate limits count across replicas.
store:
  secret: "" # the Secret that holds its postgres:// URL; empty for no store
  key: uri

audit:
  stdout: true # the audit log goes to standard output

autoscaling:
  enabled: true # needs metrics-server
  minReplicas: 2
  maxReplicas: 10
  cpuUtilization: 70
replicas: 2 # without autoscaling

shutdownGraceSeconds: 120 # how long answers under way get to finish
goMemoryLimit: 900MiB
resources:
  requests: {cpu: 500m, memory: 256Mi}
  limits: {memory: 5Gi} # each of up to four workers that read files may take 1 GiB
nodeSelector: {}
tolerations: []
podAnnotations: {}
# More of each for sluice's pods, such as a CA file, or a volume for audit.payloads.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# Without it, private (S3) requests are refused until config names a local provider.
ollama:
  enabled: true
  image: docker.io/ollama/ollama:0.24.0
  model: qwen3:4b-instruct
  storage: 10Gi
  storageClass: ""
  resources:
    requests: {cpu: "2", memory: 8Gi}
    limits: {memory: 10Gi}
  nodeSelector: {}
  tolerations: []

networkPolicy:
  enabled: true
  clientLabels: {sluice-client: "true"} # pods with these labels, in any namespace, may call the proxy
  monitoringNamespace: monitoring # may read /metrics

serviceMonitor:
  enabled: false # needs the Prometheus Operator
  interval: 30s
  labels: {}
