{{- if .Values.ollama.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "ollama.name" . }}
  labels: {{ include "ollama.labels" . }}
spec:
  selector:
    matchLabels: {{ include "ollama.labels" . }}
  strategy:
    type: Recreate # one node at a time can mount the volume
  template:
    metadata:
      labels: {{ include "ollama.labels" . }}
    spec:
      {{- include "sluice.restrictedPod" . | nindent 6 }}
      nodeSelector: {{ toJson .Values.ollama.nodeSelector }}
      tolerations: {{ toJson .Values.ollama.tolerations }}
      containers:
        - name: ollama
          image: {{ quote .Values.ollama.image }}
          # The pull runs beside the server, so nothing waits for it.
          command:
            - /bin/sh
            - -c
            - (until ollama show "$MODEL" >/dev/null 2>&1 || ollama pull "$MODEL"; do sleep 5; done) & exec ollama serve
          env:
            - {name: MODEL, value: {{ quote .Values.ollama.model }}}
            - {name: HOME, value: /data}
            - {name: OLLAMA_HOST, value: "0.0.0.0:11434"}
            - {name: OLLAMA_NO_CLOUD, value: "1"}
            - {name: OLLAMA_KEEP_ALIVE, value: "-1"} # a judge that must first be loaded misses its timeout
          resources: {{ toJson .Values.ollama.resources }}
          volumeMounts:
            - {name: models, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
          {{- include "sluice.restrictedContainer" . | nindent 10 }}
          ports:
            - {name: http, containerPort: 11434}
          readinessProbe:
            httpGet: {path: /api/version, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /api/version, port: http}
            periodSeconds: 30
            timeoutSeconds: 10
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: {{ include "ollama.name" . }}}
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "ollama.name" . }}
  labels: {{ include "ollama.labels" . }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.ollama.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .Values.ollama.storage }}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "ollama.name" . }}
  labels: {{ include "ollama.labels" . }}
spec:
  selector: {{ include "ollama.labels" . }}
  ports:
    - {name: http, port: 11434, targetPort: http}
{{- end }}
