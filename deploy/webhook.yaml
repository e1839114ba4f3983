apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: kcel
webhooks:
  - name: kcel.kcel-system.svc
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    timeoutSeconds: 5
    # Add caBundle: the authority behind the Secret kcel-tls.
    clientConfig:
      service: {name: kcel, namespace: kcel-system, path: /validate}
    # Only what is listed here reaches the rules. Add DELETE for those that judge a delete.
    rules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments, statefulsets, daemonsets]
    # While kcel is down, it and the cluster's own parts must still be able to start.
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: [kcel-system, kube-system]
