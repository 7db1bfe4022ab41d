apiVersion: apps/v1
kind: Deployment
metadata:
  name: ollama
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ollama}
  strategy:
    type: Recreate # one node at a time can mount the volume
  template:
    metadata:
      labels: {app.kubernetes.io/name: ollama}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: ollama
          image: docker.io/ollama/ollama:0.24.0
          # The pull runs beside the server, so nothing waits for it.
          command:
            - /bin/sh
            - -c
            - (until ollama show "$MODEL" >/dev/null 2>&1 || ollama pull "$MODEL"; do sleep 5; done) & exec ollama serve
          env:
            - {name: MODEL, value: "qwen3:4b-instruct"} # as local.model in sluice.yaml
            - {name: HOME, value: /data}
            - {name: OLLAMA_HOST, value: "0.0.0.0:11434"}
            - {name: OLLAMA_NO_CLOUD, value: "1"}
            - {name: OLLAMA_KEEP_ALIVE, value: "-1"} # a judge that must first be loaded misses its timeout
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {memory: 10Gi}
          volumeMounts:
            - {name: models, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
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
          persistentVolumeClaim: {claimName: ollama-models}
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ollama-models
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: ollama
spec:
  selector: {app.kubernetes.io/name: ollama}
  ports:
    - {name: http, port: 11434, targetPort: http}
