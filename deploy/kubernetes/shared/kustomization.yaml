apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, scaling.yaml, ollama.yaml, network.yaml]
images:
  - name: sluice
    newName: registry.example/sluice # where you pushed it
    newTag: local
configMapGenerator:
  - name: sluice
    files: [sluice.yaml]
    options:
      disableNameSuffixHash: true # an edit then reloads sluice, and restarts no pod
