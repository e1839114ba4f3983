apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml
  - webhook.yaml
  - mutating-webhook.yaml
images:
  # Set newName to where you pushed the image.
  - name: kcel
    newTag: 0.1.0
configMapGenerator:
  - name: kcel-rules
    namespace: kcel-system
    files:
      - rules/created-by.yaml
      - rules/unique-ports.yaml
    options:
      # The name stays, so new rules reach the running Pods with no restart.
      disableNameSuffixHash: true
