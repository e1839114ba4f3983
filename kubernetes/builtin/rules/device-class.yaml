apiVersion: kcel/v1
kind: RuleSet
metadata: {name: device-class}
spec:
  targets:
  - {group: resource.k8s.io, kind: DeviceClass}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  fields:
    spec.selectors: {use: selectors}
    spec.config: {maxItems: 32}
    spec.config[*].opaque: {use: opaque}
    spec.extendedResourceRequest: {droppedWithout: DRAExtendedResourceCapacity}
    spec.extendedResourceName:
      droppedWithout: DRAExtendedResource
      rules:
      - rule: |
          self.contains('/') && !self.contains('kubernetes.io/') && !self.startsWith('requests.') &&
          !format.qualifiedName().validate('requests.' + self).hasValue()
        message: must be a valid extended resource name

  definitions:
    selectors:
      inputs: {}
      maxItems: 32
      fields:
        '[*].cel': {required: true}
        '[*].cel.expression': {maxLength: 10240, expression: deviceSelector}

    opaque:
      inputs: {}
      required: true
      fields:
        driver: {use: core/csiDriver}
      variables:
        parameters: dyn(self).?parameters.orValue(null)
        isShort: size(bytes(json.encode(variables.parameters))) <= 10240
      rules:
      - {rule: variables.parameters != null, fieldPath: .parameters, reason: Required}
      - {rule: variables.isShort, fieldPath: .parameters, reason: TooLong, message: may not be more than 10240 bytes}
      - rule: variables.parameters == null || type(variables.parameters) == map || !variables.isShort
        fieldPath: .parameters
        valueExpression: "'<value omitted>'"
        message: must be a valid JSON object
