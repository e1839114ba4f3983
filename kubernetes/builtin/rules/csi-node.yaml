apiVersion: kcel/v1
kind: RuleSet
metadata: {name: csi-node}
spec:
  targets:
  - {group: storage.k8s.io, kind: CSINode}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  fields:
    spec.drivers:
      unique: name
      fields:
        '[*]':
          fields:
            name: {use: core/csiDriver}
            nodeID:
              required: true
              rules:
              - {rule: size(bytes(self)) <= 256, message: must be 256 characters or less}
            allocatable.count: {minimum: 0}
            topologyKeys:
              reportAs: ^
              rules:
              - {forEach: self.duplicates(), reason: Duplicate, valueExpression: item}
            topologyKeys[*]:
              reportAs: ^^
              format: qualifiedName
              rules:
              - {rule: self != '', reason: Required}
          groups:
          - during: [update]
            reportAs: ^
            rules:
            - rule: |
                self.nodeID == oldSelf.nodeID && self.?allocatable == oldSelf.?allocatable &&
                self.?topologyKeys.orValue([]) == oldSelf.?topologyKeys.orValue([])
              valueExpression: self.name
              message: field is immutable
