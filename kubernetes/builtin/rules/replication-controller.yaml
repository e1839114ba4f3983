apiVersion: kcel/v1
kind: RuleSet
metadata: {name: replication-controller}
spec:
  targets:
  - {kind: ReplicationController}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  variables:
    labels: self.spec.?template.metadata.?labels

  fields:
    metadata:
      computedDefaults: {labels: 'has(self.labels) ? optional.none() : variables.labels'}
    metadata.name: {use: workload/podNamePrefix}
    spec:
      variables:
        isChanged: oldSelf != optional.of(self)
      computedDefaults: {selector: 'has(self.selector) ? optional.none() : variables.labels'}
      rules:
      - rule: '!has(self.template) || self.?selector.orValue({}).all(key, value, self.template.metadata.?labels[?key] == optional.of(value))'
        fieldPath: .template.metadata.labels
        valueExpression: dyn(variables.labels).orValue(null)
        message: '`selector` does not match template `labels`'
      fields:
        replicas: {default: 1, minimum: 0}
        minReadySeconds: {minimum: 0}
        selector: {required: true}
        template: {required: true, use: {pod/template: {warns: variables.isChanged}}}
        template.spec: {use: {workload/runsForever: {kind: ReplicationController}}}
