apiVersion: kcel/v1
kind: RuleSet
metadata: {name: csi-storage-capacity}
spec:
  targets:
  - {group: storage.k8s.io, kind: CSIStorageCapacity}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  fields:
    storageClassName: {immutable: true, format: dns1123Subdomain}
    capacity:
      rules:
      - {rule: "!self.startsWith('-')", message: must be greater than or equal to 0}
    nodeTopology:
      immutable: true
      use: {meta/labelSelector: {checksValues: oldSelf != optional.of(self)}}
      fields:
        matchExpressions[*].key: {use: {core/nodeLabel: {label: self}}}
        matchLabels[*]:
          key: label
          fieldExpression: "'^' + variables.label"
          use: {core/nodeLabel: {label: variables.label, namesLabel: false}}
