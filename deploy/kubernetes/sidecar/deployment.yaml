apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: app}
  template:
    metadata:
      labels: {app.kubernetes.io/name: app}
    spec:
      terminationGracePeriodSeconds: 160 # 30 for the app, limits.shutdown_grace, and a margin
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      # Sidecars start in this order, and stop in the reverse order once the app has ended.
      initContainers:
        - name: ollama
          restartPolicy: Always
          image: docker.io/ollama/ollama:0.24.0
          # The pull runs beside the server, so nothing waits for it.
          command:
            - /bin/sh
            - -c
            - (until ollama show "$MODEL" >/dev/null 2>&1 || ollama pull "$MODEL"; do sleep 5; done) & exec ollama serve
          env:
            - {name: MODEL, value: "qwen3:4b-instruct"} # as local.model in sluice.yaml
            - {name: HOME, value: /data}
            - {name: OLLAMA_HOST, value: "127.0.0.1:11434"}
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
          # No startup or readiness probe: the app must not wait for Ollama.
          livenessProbe:
            exec: {command: [ollama, list]}
            periodSeconds: 30
            timeoutSeconds: 10
        - name: sluice
          restartPolicy: Always
          image: sluice
          args: [serve]
          env:
            - {name: SLUICE_CONFIG, value: /etc/sluice/sluice.yaml}
            - {name: GOMEMLIMIT, value: 900MiB}
            - name: SLUICE_REDACT__KEY
              valueFrom:
                secretKeyRef: {name: sluice, key: MARKER_KEY}
          # The kubelet cannot reach a loopback listener, so the probes run inside. With
          # a URL they read no config, so an edit that sluice refuses does not fail them.
          startupProbe:
            exec: {command: [/sluice, probe, "http://127.0.0.1:8402/readyz"]}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            exec: {command: [/sluice, probe, "http://127.0.0.1:8402/healthz"]}
            periodSeconds: 20
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 5Gi} # each of up to four workers that read files may take 1 GiB
          volumeMounts:
            - {name: config, mountPath: /etc/sluice, readOnly: true} # a subPath would never see an edit
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      containers:
        # Put your app here, and keep the two variables.
        - name: app
          image: docker.io/curlimages/curl:8.11.1
          command: [/bin/sh, -c, "trap exit TERM; sleep infinity & wait"]
          env:
            - {name: OPENAI_BASE_URL, value: "http://127.0.0.1:8402/v1"}
            - {name: ANTHROPIC_BASE_URL, value: "http://127.0.0.1:8402"}
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: config
          configMap: {name: sluice-sidecar}
        - name: models
          emptyDir: {sizeLimit: 10Gi}
        - name: tmp
          emptyDir: {}
