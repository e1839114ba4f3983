apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kcel
webhooks:
  - name: kcel.kcel-system.svc
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 5
    reinvocationPolicy: Never
    # Add caBundle: the authority behind the Secret kcel-tls.
    clientConfig:
      service: {name: kcel, namespace: kcel-system, path: /mutate}
    # Only what is listed here reaches the mutating policies and the defaults of rule sets.
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments]
    # While kcel is down, it and the cluster's own parts must still be able to start.
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kcel-system, kube-system]
