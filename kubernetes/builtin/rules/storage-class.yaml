apiVersion: kcel/v1
kind: RuleSet
metadata: {name: storage-class}
spec:
  targets:
  - {group: storage.k8s.io, kind: StorageClass}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  groups:
  - use: {config-map/staysAbsent: {field: parameters, message: updates to parameters are forbidden.}}
  fields:
    provisioner:
      immutable: {reason: Forbidden, message: updates to provisioner are forbidden.}
      groups:
      - use: provisioner
    parameters:
      immutable: {reason: Forbidden, message: updates to parameters are forbidden.}
      use: parameters
    reclaimPolicy:
      default: Delete
      immutable: {reason: Forbidden, message: updates to reclaimPolicy are forbidden.}
      groups:
      - {when: self != '', enum: [Delete, Retain]}
    volumeBindingMode: {default: Immediate, immutable: true, enum: [Immediate, WaitForFirstConsumer]}
    allowedTopologies: {use: topologies}

  definitions:
    provisioner:
      inputs: {}
      required: true
      rules:
      - {messageExpression: format.qualifiedName().validate(self.lowerAscii()), valueExpression: self.lowerAscii()}

    parameters:
      inputs: {}
      rules:
      - {rule: size(self) <= 512, reason: TooLong, message: may not be more than 512 bytes}
      groups:
      - when: size(self) <= 512
        rules:
        - {rule: "!('' in self)", valueExpression: "''", message: field can not be empty.}
        - rule: self.transformList(key, value, size(bytes(key)) + size(bytes(value))).sum() <= 262144
          reason: TooLong
          message: may not be more than 262144 bytes

    topologies:
      variables:
        # Neither the order of a term's requirements counts, nor that of their values.
        terms: |
          self.map(term, term.?matchLabelExpressions.orValue([]).map(requirement,
            ([requirement.key] + sets.union(requirement.?values.orValue([]), []).sort()).map(text, strings.quote(text)).join()).sort())
      rules:
      - forEach: variables.terms.duplicateIndexes() + variables.terms.transformList(i, term, term == [], i)
        fieldExpression: "'[%d].matchLabelExpressions'.format([item])"
        valueExpression: "''"
        reason: Duplicate
      fields:
        '[*].matchLabelExpressions': {unique: key}
        '[*].matchLabelExpressions[*]':
          fields:
            key: {format: qualifiedName, use: {core/nodeLabel: {label: self, namesLabel: false}}}
            values: {required: true, unique: true}
