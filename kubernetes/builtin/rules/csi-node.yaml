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
    spec.driverRegistrations: {droppedWithout: CSIControllerGetNodeInfo}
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
            until: '1.32'
            reportAs: ^^^CSINodeDriver
            rules:
            - {rule: self == oldSelf, valueExpression: self, message: field is immutable}
          - during: [update]
            since: '1.33'
            reportAs: ^
            variables:
              isSame: |
                oldSelf.optMap(old, self.nodeID == old.nodeID && self.?topologyKeys.orValue([]) == old.?topologyKeys.orValue([])).orValue(true)
            rules:
            - {rule: variables.isSame, valueExpression: self.name, message: field is immutable}
            groups:
            - featureGate: '!MutableCSINodeAllocatableCount'
              rules:
              - {rule: '!variables.isSame || self.?allocatable == oldSelf.?allocatable', valueExpression: self.name, message: field is immutable}
