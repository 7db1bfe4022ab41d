{{/* The name leaves room for "-ollama" in 63 characters. */}}
{{- define "sluice.name" -}}
{{ ternary .Release.Name (printf "%s-sluice" .Release.Name) (contains "sluice" .Release.Name) | trunc 56 | trimSuffix "-" }}
{{- end }}

{{- define "sluice.labels" -}}
{app.kubernetes.io/name: sluice, app.kubernetes.io/instance: {{ quote .Release.Name }}}
{{- end }}

{{- define "ollama.name" -}}
{{ include "sluice.name" . }}-ollama
{{- end }}

{{- define "ollama.labels" -}}
{app.kubernetes.io/name: ollama, app.kubernetes.io/instance: {{ quote .Release.Name }}}
{{- end }}

{{/* What the restricted pod-security level asks of a pod, and of a container. */}}
{{- define "sluice.restrictedPod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch # or each mount would open the payloads to the group
  seccompProfile: {type: RuntimeDefault}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
{{- range . }}
  - name: {{ quote . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "sluice.restrictedContainer" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* The part of sluice.yaml that follows from the chart's own values. */}}
{{- define "sluice.baseConfig" -}}
listen: 0.0.0.0:8402
admin: {listen: "0.0.0.0:8403"}
limits: {shutdown_grace: {{ int .Values.shutdownGraceSeconds }}s}
{{- if .Values.audit.stdout }}
audit: {path: /dev/stdout}
{{- end }}
{{- if .Values.ollama.enabled }}
providers: {ollama: {base_url: "http://{{ include "ollama.name" . }}:11434/v1"}}
local: {model: {{ printf "ollama/%s" .Values.ollama.model | quote }}}
routing: {judge: hybrid}
{{- end }}
{{- end }}
