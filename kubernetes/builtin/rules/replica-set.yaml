apiVersion: kcel/v1
kind: RuleSet
metadata: {name: replica-set}
spec:
  targets:
  - {group: apps, kind: ReplicaSet}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/formerGenerateNameOnUpdate]
  fields:
    metadata.name: {use: workload/podNamePrefix}
    spec: {use: {spec: {warns: oldSelf != optional.of(self)}}}

  definitions:
    spec:
      description: A ReplicaSet's spec, and as much of a Deployment's.
      inputs: {warns: null}
      variables:
        hasBadSelector: has(self.selector) && labelSelector.validate(self.selector).hasValue()
      rules:
      - rule: '!variables.hasBadSelector'
        fieldPath: .selector
        valueExpression: self.selector
        message: invalid label selector
      fields:
        replicas: {default: 1, minimum: 0}
        minReadySeconds: {minimum: 0}
        selector:
          required: true
          groups:
          - {when: variables.hasBadSelector, use: meta/labelSelector}
          - use: {workload/selectsSome: {kind: "'deployment'"}}
      groups:
      - during: [update]
        fields:
          selector: {immutable: true}
      - when: '!variables.hasBadSelector'
        unchecked: otherwise
        use: workload/selectsTemplate
        fields:
          template: {use: {pod/template: {warns: variables.warns}}}
          template.spec: {use: {workload/runsForever: {kind: ReplicaSet}}}
