{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "sluice.name" . }}
  labels: {{ include "sluice.labels" . }}
spec:
  podSelector:
    matchLabels: {{ include "sluice.labels" . }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {}
          podSelector:
            matchLabels: {{ toJson .Values.networkPolicy.clientLabels }}
      ports: [{port: http}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote .Values.networkPolicy.monitoringNamespace }}}
      ports: [{port: admin}]
{{- if .Values.ollama.enabled }}
---
# Ollama asks for no key and sees private text, so only sluice may call it. It may
# call out only for DNS and HTTPS, to pull the model.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "ollama.name" . }}
  labels: {{ include "ollama.labels" . }}
spec:
  podSelector:
    matchLabels: {{ include "ollama.labels" . }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{ include "sluice.labels" . }}
      ports: [{port: http}]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53}, {port: 443}]
{{- end }}
{{- end }}
