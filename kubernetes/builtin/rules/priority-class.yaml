apiVersion: kcel/v1
kind: RuleSet
metadata: {name: priority-class}
spec:
  targets:
  - {group: scheduling.k8s.io, kind: PriorityClass}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  variables:
    name: self.metadata.?name.orValue('')
  fields:
    preemptionPolicy:
      default: PreemptLowerPriority
      immutable: true
      groups:
      - {during: [create], required: true, enum: [PreemptLowerPriority, Never]}
    value:
      immutable: {reason: Forbidden, message: may not be changed in an update.}
  groups:
  - during: [create]
    rules:
    - rule: self.value <= 1000000000 || variables.name.startsWith('system-')
      fieldPath: .value
      reason: Forbidden
      message: maximum allowed value of a user defined priority is 1000000000
  - during: [create]
    when: variables.name.startsWith('system-')
    variables:
      value: "{'system-cluster-critical': 2000000000, 'system-node-critical': 2000001000}[?variables.name]"
    rules:
    - rule: variables.value == optional.of(self.value) && !has(self.globalDefault)
      fieldPath: .metadata.name
      reason: Forbidden
      messageExpression: |
        "priority class names with 'system-' prefix are reserved for system use only. error: " + (
          !variables.value.hasValue() ? variables.name + ' is not a known system priority class' :
          variables.value.value() != self.value ? 'value of %s PriorityClass must be %d'.format([variables.name, variables.value.value()]) :
          'globalDefault of %s PriorityClass must be false'.format([variables.name]))
