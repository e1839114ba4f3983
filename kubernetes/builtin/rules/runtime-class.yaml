apiVersion: kcel/v1
kind: RuleSet
metadata: {name: runtime-class}
spec:
  targets:
  - {group: node.k8s.io, kind: RuntimeClass}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: meta/generateNameOnUpdate
  variables:
    # Unlike a Pod, it may not keep a fault that was stored.
    stored: dyn({})
  fields:
    handler: {immutable: true, format: dns1123Label}
    overhead.podFixed: {reportAs: ^, use: pod-resources/overhead}
    scheduling.nodeSelector: {use: meta/labels}
    scheduling.nodeSelector[*]: {key: label, reportAs: ^, use: {core/nodeLabel: {label: variables.label, namesLabel: false}}}
    scheduling.tolerations:
      rules:
      - forEach: self.duplicateIndexesBy(one, [one.?key, one.?operator, one.?value, one.?effect].map(text, text.orValue('')))
        fieldExpression: "'[%d]'.format([item])"
        valueExpression: self[item]
        reason: Duplicate
      groups:
      - reportAs: tolerations
        fields:
          '[*]': {use: pod-scheduling/toleration}
