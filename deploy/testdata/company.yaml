# Values that turn every default of the chart the other way.
image: {pullSecrets: [registry]}
store: {secret: postgres}
audit: {stdout: false}
autoscaling: {enabled: false}
replicas: 3
shutdownGraceSeconds: 300
ollama: {enabled: false}
serviceMonitor: {enabled: true, labels: {release: prometheus}}
extraEnv: [{name: TZ, value: UTC}]
extraVolumes: [{name: payloads, emptyDir: {}}]
extraVolumeMounts: [{name: payloads, mountPath: /payloads}]
config:
  audit: {payloads: /payloads}
  limits: {max_body_bytes: 67108864}
  redact: {hint: false}
  auth:
    keys: [{name: app, key_env: APP_KEY, team: hr}]
  teams:
    hr: {monthly_budget: 200}
