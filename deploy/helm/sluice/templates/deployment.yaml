apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "sluice.name" . }}
  labels: {{ include "sluice.labels" . }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  selector:
    matchLabels: {{ include "sluice.labels" . }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {{ include "sluice.labels" . }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      terminationGracePeriodSeconds: {{ add .Values.shutdownGraceSeconds 20 }} # with the preStop sleep, and a margin
      {{- include "sluice.restrictedPod" . | nindent 6 }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ include "sluice.labels" . }}
      containers:
        - name: sluice
          image: {{ printf "%s:%v" .Values.image.repository .Values.image.tag | quote }}
          args: [serve]
          envFrom:
            - secretRef: {name: {{ quote .Values.secret }}}
          env:
            - {name: SLUICE_CONFIG, value: /etc/sluice/sluice.yaml}
            - {name: GOMEMLIMIT, value: {{ quote .Values.goMemoryLimit }}}
            # Named here so that no replica starts without it.
            - name: SLUICE_REDACT__KEY
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.secret }}, key: MARKER_KEY}
            {{- if .Values.store.secret }}
            - name: SLUICE_STORE__URL
              valueFrom:
                secretKeyRef: {name: {{ quote .Values.store.secret }}, key: {{ quote .Values.store.key }}}
            {{- end }}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8402}
            - {name: admin, containerPort: 8403}
          {{- $scheme := ternary "HTTP" "HTTPS" (empty (dig "tls" "cert_file" "" (.Values.config | default dict))) }}
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: {{ $scheme }}}
            periodSeconds: 20
            timeoutSeconds: 5
          lifecycle:
            # Requests keep coming until every node has dropped this pod from the Service.
            preStop:
              sleep: {seconds: 10}
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: config, mountPath: /etc/sluice, readOnly: true} # a subPath would never see an edit
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
          {{- include "sluice.restrictedContainer" . | nindent 10 }}
      volumes:
        - name: config
          configMap: {name: {{ include "sluice.name" . }}}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "sluice.name" . }}
  labels: {{ include "sluice.labels" . }}
spec:
  selector: {{ include "sluice.labels" . }}
  ports:
    - {name: http, port: 8402, targetPort: http}
    - {name: admin, port: 8403, targetPort: admin}
