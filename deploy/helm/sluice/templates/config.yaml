apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "sluice.name" . }}
  labels: {{ include "sluice.labels" . }}
data:
  sluice.yaml: |
    {{- mergeOverwrite (include "sluice.baseConfig" . | fromYaml) (deepCopy (.Values.config | default dict)) | toYaml | nindent 4 }}
