apiVersion: kcel/v1
kind: RuleSet
metadata: {name: device-class}
spec:
  targets:
  - {group: resource.k8s.io, kind: DeviceClass}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  fields:
    spec.selectors: {use: selectors}
    spec.config: {maxItems: 32}
    spec.config[*].opaque: {use: opaque}
    spec.extendedResourceName: {droppedWithout: DRAExtendedResource}

  definitions:
    selectors:
      inputs: {}
      maxItems: 32
      fields:
        '[*].cel': {required: true}
        '[*].cel.expression': {maxLength: 10240}

    opaque:
      inputs: {}
      required: true
      fields:
        driver: {use: core/csiDriver}
      rules:
      - {rule: has(dyn(self).parameters), fieldPath: .parameters, reason: Required}
      - rule: '!has(dyn(self).parameters) || type(dyn(self).parameters) == map'
        fieldPath: .parameters
        valueExpression: "'<value omitted>'"
        message: must be a valid JSON object
