apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kcel
  namespace: kcel-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: kcel
