apiVersion: kcel/v1
kind: RuleSet
metadata: {name: resource-slice}
spec:
  targets:
  - {group: resource.k8s.io, kind: ResourceSlice}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  fields:
    spec:
      variables:
        reach: |
          (self.?nodeName.orValue('') != '' ? ['`nodeName`'] : []) + (has(self.nodeSelector) ? ['`nodeSelector`'] : []) +
          (self.?allNodes.orValue(false) ? ['`allNodes`'] : []) +
          (self.?perDeviceNodeSelection.orValue(false) ? ['`perDeviceNodeSelection`'] : [])
        isPerDevice: self.?perDeviceNodeSelection.orValue(false)
      rules:
      - rule: size(variables.reach) > 0
        reason: Required
        message: exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required
      - rule: size(variables.reach) < 2
        valueExpression: "'{' + variables.reach.join(', ') + '}'"
        message: exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required, but multiple fields are set
      fields:
        perDeviceNodeSelection, sharedCounters: {droppedWithout: DRAPartitionableDevices}
        partitionTypeAttribute: {droppedWithout: DRAPartitionableDevicesType}
        skipNodeOperations: {droppedWithout: DRAOptionalNodeOperations, unique: true}
        driver: {immutable: true, use: core/csiDriver}
        pool: {use: pool}
        nodeName: {immutable: true, use: nodeName}
        nodeSelector: {use: nodeSelector}
        allNodes, perDeviceNodeSelection:
          rules:
          - {rule: self, message: must be either unset or set to true}
        devices: {maxItems: 128, unique: name}
        devices[*]: {use: [device, resource-devices/device]}
      use: resource-devices/counters

  definitions:
    nodeName:
      rules:
      - {rule: self != '', message: must be either unset or set to a non-empty string}
      groups:
      - {when: self != '', format: dns1123Subdomain}

    nodeSelector:
      use: node-selector/required
      rules:
      - rule: size(self.?nodeSelectorTerms.orValue([])) == 1
        fieldPath: .nodeSelectorTerms
        valueExpression: dyn(self).?nodeSelectorTerms.orValue(null)
        message: must have exactly one node selector term

    pool:
      fields:
        name:
          immutable: true
          groups:
          - required: true
            maxLength: 253
            rules:
            - {forEach: self.split('/'), messageExpression: format.dns1123Subdomain().validate(item), valueExpression: item}
        generation:
          rules:
          - {rule: self >= 0, message: must be greater than or equal to zero}
        resourceSliceCount:
          rules:
          - {rule: self > 0, message: must be greater than zero}

    device:
      variables:
        entries: size(self.?attributes.orValue({})) + size(self.?capacity.orValue({}))
      rules:
      - rule: variables.entries <= 32
        valueExpression: variables.entries
        message: the total number of attributes and capacities must not exceed 32
      fields:
        allNodes, consumesCounters, nodeName, nodeSelector: {droppedWithout: DRAPartitionableDevices}
        allowMultipleAllocations, capacity[*].requestPolicy: {droppedWithout: DRAConsumableCapacity}
        bindingConditions, bindingFailureConditions, bindsToNode: {droppedWithout: DRADeviceBindingConditions}
        taints: {droppedWithout: DRADeviceTaints}
        nodeAllocatableResourceMappings, nodeAllocatableResources: {droppedWithout: DRANodeAllocatableResources}
        name: {format: dns1123Label}
        capacity[*].value: {default: '0'}
        attributes[*], capacity[*]:
          key: name
          # The server leaves out the middle of a long name.
          fieldExpression: |
            '^[%s]'.format([size(variables.name) <= 96 ? variables.name :
              variables.name.substring(0, 47) + '...' + variables.name.substring(size(variables.name) - 46)])
          use: {resource-claim/qualifiedName: {name: variables.name}}
        attributes[*]: {use: attribute}

    attribute:
      rules:
      - {rule: size(dyn(self)) > 0, reason: Required, message: exactly one value must be specified}
      - {rule: size(dyn(self)) < 2, valueExpression: self, message: exactly one value must be specified}
      fields:
        bools, ints, strings, versions: {droppedWithout: DRAListTypeAttributes}
        string, version, strings[*], versions[*]: {maxLength: 64}
        version, versions[*]:
          rules:
          # Not isSemver, which bounds the numbers.
          - rule: |
              self.matches(r'^((0|[1-9]\d*)\.){2}(0|[1-9]\d*)' +
                r'(-(0|[1-9]\d*|\d*[a-zA-Z-][\da-zA-Z-]*)(\.(0|[1-9]\d*|\d*[a-zA-Z-][\da-zA-Z-]*))*)?' +
                r'(\+[\da-zA-Z-]+(\.[\da-zA-Z-]+)*)?$')
            message: must be a string compatible with semver.org spec 2.0.0
