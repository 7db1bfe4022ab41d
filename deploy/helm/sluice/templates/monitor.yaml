{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "sluice.name" . }}
  labels: {{ merge (include "sluice.labels" . | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {{ include "sluice.labels" . }}
  endpoints:
    - {port: admin, path: /metrics, interval: {{ quote .Values.serviceMonitor.interval }}}
{{- end }}
