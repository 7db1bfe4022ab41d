apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: sluice}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app.kubernetes.io/name: sluice}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8403"
    spec:
      terminationGracePeriodSeconds: 140 # the preStop sleep, limits.shutdown_grace, and a margin
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: sluice}
      containers:
        - name: sluice
          image: sluice
          args: [serve]
          # The clients' and providers' keys.
          envFrom:
            - secretRef: {name: sluice}
          env:
            - {name: SLUICE_CONFIG, value: /etc/sluice/sluice.yaml}
            - {name: GOMEMLIMIT, value: 900MiB}
            # Named here so that no replica starts without it.
            - name: SLUICE_REDACT__KEY
              valueFrom:
                secretKeyRef: {name: sluice, key: MARKER_KEY}
          ports:
            - {name: http, containerPort: 8402}
            - {name: admin, containerPort: 8403}
          readinessProbe:
            httpGet: {path: /readyz, port: 8402}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: 8402}
            periodSeconds: 20
            timeoutSeconds: 5
          lifecycle:
            # Requests keep coming until every node has dropped this pod from the Service.
            preStop:
              sleep: {seconds: 10}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 5Gi} # each of up to four workers that read files may take 1 GiB
          volumeMounts:
            - {name: config, mountPath: /etc/sluice, readOnly: true} # a subPath would never see an edit
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: config
          configMap: {name: sluice}
---
apiVersion: v1
kind: Service
metadata:
  name: sluice
spec:
  selector: {app.kubernetes.io/name: sluice}
  ports:
    - {name: http, port: 8402, targetPort: http}
