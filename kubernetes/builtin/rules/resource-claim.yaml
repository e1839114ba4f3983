apiVersion: kcel/v1
kind: RuleSet
metadata: {name: resource-claim}
spec:
  targets:
  - {group: resource.k8s.io, kind: ResourceClaim}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  fields:
    spec: {immutable: true, use: spec}

  definitions:
    spec:
      inputs: {}
      fields:
        devices:
          variables:
            # What a constraint or a configuration may refer to.
            requests: |
              self.?requests.orValue([]).map(request,
                [request.name] + request.?firstAvailable.orValue([]).map(one, request.name + '/' + one.name)).flatten()
          fields:
            requests: {maxItems: 32, unique: name}
            requests[*]: {use: request}
            constraints, config: {maxItems: 32}
            constraints[*].requests, config[*].requests: {use: references}
            constraints[*]: {use: constraint}
            config[*].opaque: {use: device-class/opaque}

    request:
      fields:
        name: {format: dns1123Label}
        exactly.adminAccess: {droppedWithout: DRAAdminAccess}
        firstAvailable: {droppedWithout: DRAPrioritizedList, maxItems: 8, unique: name}
        firstAvailable[*].name: {format: dns1123Label}
        exactly, firstAvailable[*]: {use: devices}
      rules:
      - rule: has(self.exactly) || has(self.firstAvailable)
        reason: Required
        message: exactly one of `exactly` or `firstAvailable` is required
      - rule: '!has(self.exactly) || !has(self.firstAvailable)'
        valueExpression: 'null'
        message: exactly one of `exactly` or `firstAvailable` is required, but multiple fields are set

    devices:
      inputs: {}
      computedDefaults:
        count: "self.allocationMode == 'ExactCount' ? optional.of(1) : optional.none()"
      fields:
        capacity: {droppedWithout: DRAConsumableCapacity}
        derivedAttributes: {droppedWithout: DRADerivedAttributes}
        deviceClassName: {required: true, format: dns1123Subdomain}
        selectors: {use: device-class/selectors}
        allocationMode: {default: ExactCount, enum: [All, ExactCount]}
        tolerations[*]: {use: toleration}
      rules:
      - rule: self.allocationMode != 'All' || !has(self.count)
        fieldPath: .count
        message: must not be specified when allocationMode is 'All'
      - rule: self.allocationMode != 'ExactCount' || self.count > 0
        fieldPath: .count
        message: must be greater than zero

    toleration:
      fields:
        key: {format: qualifiedName}
        operator: {default: Equal, enum: [Equal, Exists]}
        effect: {use: resource-devices/effect}
      rules:
      - {rule: self.operator != 'Exists' || !has(self.value), fieldPath: .value, message: must be empty for operator `Exists`}
      groups:
      - when: self.operator == 'Equal'
        fields:
          value: {format: labelValue}

    references:
      maxItems: 32
      unique: true
      fields:
        '[*]':
          rules:
          - forEach: "size(self.split('/')) <= 2 ? self.split('/') : []"
            messageExpression: format.dns1123Label().validate(item)
            valueExpression: item
          - rule: self in variables.requests && size(self.split('/')) <= 2
            message: must be the name of a request in the claim or the name of a request and a subrequest separated by '/'

    constraint:
      fields:
        matchAttribute: {use: attribute}
      groups:
      - when: '!has(self.matchAttribute)'
        groups:
        - featureGate: '!DRAConsumableCapacity'
          rules:
          - {rule: has(self.distinctAttribute), fieldPath: .matchAttribute, reason: Required}
        - featureGate: DRAConsumableCapacity
          rules:
          - rule: has(self.distinctAttribute)
            reason: Required
            message: exactly one of "matchAttribute" or "distinctAttribute" is required, but multiple fields are set
        fields:
          distinctAttribute: {use: attribute}

    attribute:
      use: {qualifiedName: {name: self}}
      rules:
      - {rule: self == '' || self.contains('/'), message: must include a domain}

    qualifiedName:
      description: The name of a device's attribute or capacity, which is ID or DOMAIN/ID.
      inputs: {name: null}
      variables:
        parts: variables.name.split('/')
        domain: variables.parts[0]
        id: variables.parts[size(variables.parts) - 1]
      rules:
      - {rule: variables.name != '', reason: Required, message: name required}
      groups:
      - since: '1.38'
        ratchet: true
        rules:
        - {rule: size(variables.parts) <= 2, valueExpression: variables.name, message: must not contain more than one slash}
      - when: size(variables.parts) == 2
        rules:
        - {rule: variables.domain != '', reason: Required, message: the domain must not be empty}
        - {rule: variables.id != '', reason: Required, message: the name must not be empty}
      - when: size(variables.parts) == 2 && variables.domain != ''
        rules:
        - {rule: size(bytes(variables.domain)) <= 63, reason: TooLong, message: may not be more than 63 bytes}
        - {messageExpression: format.dns1123Subdomain().validate(variables.domain.lowerAscii()), valueExpression: variables.domain}
      - when: size(variables.parts) <= 2 && variables.id != ''
        rules:
        - {rule: size(bytes(variables.id)) <= 32, reason: TooLong, message: may not be more than 32 bytes}
        - {messageExpression: format.cIdentifier().validate(variables.id), valueExpression: variables.id}
