# What a ResourceSlice has with the features that came after 1.34: partitions, taints, bindings and shares.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: resource-devices}
spec:
  definitions:
    counters:
      description: For a slice's spec.
      fields:
        sharedCounters: {maxItems: 8, unique: name}
        sharedCounters[*]:
          fields:
            name: {required: true, format: dns1123Label}
            counters: {use: amounts}
            counters[*].value: {default: '0'}
            counters[*].consumptionPolicy: {droppedWithout: DRASharedConsumableCapacity}
      groups:
      - since: '1.35'
        rules:
        - rule: '!has(self.sharedCounters) || !has(self.devices)'
          valueExpression: "''"
          message: only one of `sharedCounters` or `devices` is allowed
        groups:
        - when: self.?devices.orValue([]).exists(one, has(one.taints) || has(one.consumesCounters))
          fields:
            devices: {when: size(self) <= 128, maxItems: 64}

    amounts:
      required: true
      rules:
      - {rule: size(self) <= 32, reason: TooMany, valueExpression: size(self), message: must have at most 32 items}
      fields:
        '[*]':
          key: name
          rules:
          - {messageExpression: format.dns1123Label().validate(variables.name), valueExpression: variables.name}

    device:
      variables:
        isShared: self.?allowMultipleAllocations.orValue(false)
        reach: |
          (self.?nodeName.orValue('') != '' ? ['`nodeName`'] : []) + (has(self.nodeSelector) ? ['`nodeSelector`'] : []) +
          (self.?allNodes.orValue(false) ? ['`allNodes`'] : [])
      rules:
      - rule: variables.isPerDevice || !has(self.nodeName) && !has(self.nodeSelector) && !has(self.allNodes)
        valueExpression: 'null'
        message: '`nodeName`, `nodeSelector` and `allNodes` can only be set if `perDeviceNodeSelection` is set to true in the ResourceSlice spec'
      - rule: has(self.bindingConditions) || !has(self.bindingFailureConditions)
        fieldPath: .bindingConditions
        valueExpression: 'null'
        message: bindingConditions are required to use bindingFailureConditions
      - rule: has(self.bindingFailureConditions) || !has(self.bindingConditions)
        fieldPath: .bindingFailureConditions
        valueExpression: 'null'
        message: bindingFailureConditions are required to use bindingConditions
      - forEach: self.?bindingFailureConditions.orValue([]).transformList(i, one, one in self.?bindingConditions.orValue([]), i)
        fieldExpression: "'bindingFailureConditions[%d]'.format([item])"
        valueExpression: self.bindingFailureConditions[item]
        message: bindingFailureConditions must not overlap with bindingConditions
      fields:
        bindingConditions, bindingFailureConditions: {maxItems: 4, unique: true}
        bindingConditions[*], bindingFailureConditions[*]: {format: qualifiedName}
        capacity[*]: {when: has(self.requestPolicy), use: sharedCapacity}
        consumesCounters: {maxItems: 2, unique: counterSet}
        consumesCounters[*]:
          fields:
            counterSet: {required: true, format: dns1123Label}
            counters: {use: amounts}
            compatibilityGroups: {droppedWithout: DRADeviceCompatibilityGroups}
            counters[*]: {since: '1.38', fields: {valueFrom: {droppedWithout: DRASharedConsumableCapacity}}}
        taints: {maxItems: 16}
        taints[*]: {use: taint}
      groups:
      - when: variables.isPerDevice
        rules:
        - rule: size(variables.reach) > 0
          reason: Required
          message: exactly one of `nodeName`, `nodeSelector`, or `allNodes` is required when `perDeviceNodeSelection` is set to true in the ResourceSlice spec
        - rule: size(variables.reach) < 2
          valueExpression: "'{' + variables.reach.join(', ') + '}'"
          message: exactly one of `nodeName`, `nodeSelector`, or `allNodes` is required when `perDeviceNodeSelection` is set to true in the ResourceSlice spec
        fields:
          nodeName:
            rules:
            - {rule: self != '', message: must not be empty}
            groups:
            - {when: self != '', format: dns1123Subdomain}
          allNodes:
            rules:
            - {rule: self, message: must be either unset or set to true}
          nodeSelector:
            groups:
            - {until: '1.37', use: node-selector/required}
            - {since: '1.38', use: resource-slice/nodeSelector}

    sharedCapacity:
      variables:
        capacity: quantity(self.value)
      fields:
        requestPolicy:
          groups:
          - {when: '!variables.isShared', forbidden: allowMultipleAllocations must be true}
          - {when: variables.isShared, use: requestPolicy}

    requestPolicy:
      variables:
        chosen: self.?default
      groups:
      - when: has(self.validValues) && has(self.validRange)
        rules:
        - {reason: Forbidden, message: 'exactly one policy can be specified, cannot specify "validValues" and "validRange" at the same time'}
      - when: has(self.validValues) && !has(self.validRange)
        fields:
          default: {required: required when validValues is defined}
          validValues: {when: variables.chosen.hasValue(), use: validValues}
      - when: has(self.validRange) && !has(self.validValues)
        fields:
          default: {required: required when validRange is defined}
          validRange: {when: variables.chosen.hasValue(), use: validRange}

    validValues:
      maxItems: 10
      unique: true
      rules:
      - forEach: lists.range(size(self)).filter(i, i > 0 && quantity(self[i]).isLessThan(quantity(self[i - 1])))
        fieldExpression: "'[%d]'.format([item])"
        valueExpression: self[item]
        message: values must be sorted in ascending order
      - rule: self.exists(one, quantity(one).compareTo(quantity(variables.chosen.value())) == 0)
        valueExpression: variables.chosen.value()
        message: default value is not valid according to the requestPolicy
      fields:
        '[*]':
          rules:
          - rule: '!quantity(self).isGreaterThan(variables.capacity)'
            messageExpression: "'option is larger than capacity value: ' + variables.capacity.asString()"

    validRange:
      fields:
        min: {required: required when validRange is defined}
      groups:
      - when: has(self.min)
        variables:
          least: quantity(self.min)
          amount: quantity(variables.chosen.value())
          ends: '[?self.?max]'
        rules:
        - rule: '!variables.least.isGreaterThan(variables.capacity)'
          fieldPath: .min
          messageExpression: "'min is larger than capacity value: ' + variables.capacity.asString()"
        - rule: '!variables.amount.isLessThan(variables.least)'
          fieldPath: .min
          valueExpression: variables.chosen.value()
          messageExpression: "'default is less than min: ' + self.min"
        fields:
          max:
            rules:
            - {rule: '!variables.least.isGreaterThan(quantity(self))', messageExpression: "'min is larger than max: ' + self", valueExpression: variables.least.asString()}
            - rule: '!quantity(self).isGreaterThan(variables.capacity)'
              messageExpression: "'max is larger than capacity value: ' + variables.capacity.asString()"
            - {rule: '!variables.amount.isGreaterThan(quantity(self))', messageExpression: "'default is more than max: ' + self", valueExpression: variables.chosen.value()}
          step:
            variables:
              step: quantity(self)
            rules:
            - rule: '!variables.least.add(variables.step).isGreaterThan(variables.capacity)'
              messageExpression: "'one step %s is larger than capacity value: %s'.format([variables.least.add(variables.step).asString(), variables.capacity.asString()])"
            - forEach: '[variables.chosen.value()] + variables.ends'
              rule: |
                sign(variables.step) <= 0 || cel.bind(steps,
                  math.round(quantity(item).sub(variables.least).asApproximateFloat() * 1000.0) / math.round(variables.step.asApproximateFloat() * 1000.0),
                  math.floor(steps) == steps)
              valueExpression: item
              messageExpression: "'value is not a multiple of a given step (%s) from (%s)'.format([self, variables.least.asString()])"

    taint:
      inputs: {}
      fields:
        key: {format: qualifiedName}
        value: {format: labelValue}
        effect: {required: true, use: effect}

    effect:
      groups:
      - {until: '1.34', enum: [NoExecute, NoSchedule]}
      - {since: '1.35', enum: [NoExecute, NoSchedule, None]}
