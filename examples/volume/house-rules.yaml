apiVersion: kcel/v1
kind: RuleSet
metadata:
  name: house-rules
spec:
  targets:
  - kind: PersistentVolume
  fields:
    metadata.labels.team:
      required: say who pays for it
    spec.capacity.storage:
      rules:
      - rule: quantity(self).isLessThan(quantity('10Ti'))
        message: must be under 10Ti
    spec.hostPath:
      forbidden: use a local volume
