apiVersion: kcel/v1
kind: RuleSet
metadata: {name: node}
spec:
  targets:
  - {kind: Node}
  nameFormat: dns1123Subdomain
  createsStatus: true
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  fields:
    metadata.annotations['scheduler.alpha.kubernetes.io/preferAvoidPods']: {when: self != '', use: avoidedPods}
    metadata.annotations['scheduler.alpha.kubernetes.io/taints']: {when: self != '', use: annotatedTaints}
    spec:
      variables:
        # Where the two disagree, the older field wins.
        ranges: "!has(self.podCIDR) || self.?podCIDRs[?0] == self.?podCIDR ? self.?podCIDRs.orValue([]) : [self.podCIDR]"
      set:
        podCIDRs: optional.ofNonZeroValue(variables.ranges)
        podCIDR: optional.ofNonZeroValue(variables.ranges[?0].orValue(''))
        # Its feature is gone.
        configSource: optional.none()
      fields:
        externalID:
          immutable: {reason: Forbidden, message: may not be updated}
          rules:
          - {severity: Warning, message: 'this field is deprecated, and is unused by Kubernetes'}
        podCIDRs: {use: podCIDRs}
        podPreemptionPolicy: {droppedWithout: InPlacePodVerticalScalingSchedulerPreemption}
        podPreemptionPolicy.disableResizePreemption: {maxItems: 20, unique: true}
        podPreemptionPolicy.disableResizePreemption[*]: {format: qualifiedName}
        taints: {reportAs: ^^metadata.taints, use: taints}
      rules:
      - rule: '!has(oldSelf.podCIDRs) || self.?podCIDRs.orValue([]).map(range, range) == oldSelf.podCIDRs.map(range, range)'
        fieldPath: .podCIDRs
        reason: Forbidden
        message: node updates may not change podCIDR except from "" to valid
      - rule: '!has(oldSelf.providerID) || self.?providerID == oldSelf.?providerID'
        fieldPath: .providerID
        reason: Forbidden
        message: node updates may not change providerID except from "" to valid
    status:
      computedDefaults:
        allocatable: 'has(self.allocatable) ? optional.none() : self.?capacity'
      groups:
      - during: [create]
        set:
          config: optional.none()
        fields:
          allocatable[*], capacity[*]:
            key: name
            fieldExpression: "'^' + variables.name"
            use: {resource-names/name: {name: variables.name, user: "'nodes'", isAmount: true}}
            rules:
            - {rule: "!self.startsWith('-')", message: must be greater than or equal to 0}

  groups:
  # A status that says nothing is left out, as for other kinds.
  - during: [create]
    when: |
      has(self.status) && size(dyn(self.status)) == 2 && self.status.daemonEndpoints.kubeletEndpoint.Port == 0 &&
      dyn(self.status.nodeInfo).all(field, value, value == '')
    set:
      status: optional.none()

  definitions:
    podCIDRs:
      fields:
        '[*]': {use: ip/range}
      groups:
      - {until: '1.32', unique: true}
      - when: size(self) > 1
        variables:
          families: self.map(range, cidr.lenient(range).optMap(parsed, parsed.ip().family()).orValue(0))
          unreadable: variables.families.indexOf(0)
        rules:
        - rule: variables.unreadable < 0
          reason: Internal
          messageExpression: |
            'invalid PodCIDRs. failed to check with dual stack with error:invalid CIDR[%d]: <nil> (invalid CIDR address: %s)'
              .format([variables.unreadable, self[variables.unreadable]])
        - rule: variables.families in [[4, 6], [6, 4]]
          valueExpression: self
          message: may specify no more than one CIDR for each IP family

    taints:
      rules:
      - forEach: self.duplicateIndexesBy(taint, [taint.key, taint.effect])
        fieldExpression: "'[%d]'.format([item])"
        reason: Duplicate
        valueExpression: self[item]
        message: taints must be unique by key and effect pair
      fields:
        '[*].key': {format: qualifiedName}
        '[*].effect': {required: true, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
        '[*].value':
          rules:
          - messageExpression: format.labelValue().validate(self).optMap(faults, faults.join(';'))

    annotatedTaints:
      description: Taints as they were written before there was a field for them.
      reportAs: ^
      variables:
        name: "'scheduler.alpha.kubernetes.io/taints'"
        fault: |
          json.validate(self).or(
            self.matches(r'^\s*[\[n]') ? optional.none() : optional.of('json: cannot unmarshal %s into Go value of type []core.Taint'.format([
              self.matches(r'^\s*\{') ? 'object' : self.matches(r'^\s*"') ? 'string' : self.matches(r'^\s*[tf]') ? 'bool' : 'number'])))
        # Go takes a field's name in any case.
        taints: |
          variables.fault.hasValue() || !self.matches(r'^\s*\[') ? [] : json.decode(self).map(taint,
            ['key', 'value', 'effect'].transformMapEntry(i, field, {field: type(taint) != map ? '' :
              taint.transformList(name, text, name.lowerAscii() == field && type(text) == string, string(text))[?0].orValue('')}))
      rules:
      - {messageExpression: variables.fault, valueExpression: variables.name}
      - forEach: lists.range(size(variables.taints))
        messageExpression: format.qualifiedName().validate(variables.taints[item].key)
        fieldExpression: "'%s[%d].key'.format([variables.name, item])"
        valueExpression: variables.taints[item].key
      - forEach: lists.range(size(variables.taints))
        messageExpression: format.labelValue().validate(variables.taints[item].value).optMap(faults, faults.join(';'))
        fieldExpression: "'%s[%d].value'.format([variables.name, item])"
        valueExpression: variables.taints[item].value
      - forEach: variables.taints.transformList(i, taint, taint.effect == '', i)
        reason: Required
        fieldExpression: "'%s[%d].effect'.format([variables.name, item])"
      - forEach: variables.taints.transformList(i, taint, !(taint.effect in ['', 'NoSchedule', 'PreferNoSchedule', 'NoExecute']), i)
        reason: NotSupported
        fieldExpression: "'%s[%d].effect'.format([variables.name, item])"
        valueExpression: variables.taints[item].effect
        message: 'supported values: "NoSchedule", "PreferNoSchedule", "NoExecute"'
      - forEach: variables.taints.duplicateIndexesBy(taint, [taint.key, taint.effect])
        reason: Duplicate
        fieldExpression: "'%s[%d]'.format([variables.name, item])"
        valueExpression: variables.taints[item]
        message: taints must be unique by key and effect pair

    avoidedPods:
      reportAs: ^
      variables:
        name: "'scheduler.alpha.kubernetes.io/preferAvoidPods'"
        fault: json.validateObject(self).optMap(fault, fault.replace('map[string]interface {}', 'v1.AvoidPods'))
        # In lower case, since Go takes a field's name in any.
        controllers: |
          variables.fault.hasValue() ? [] : cel.bind(all, json.decode(self.lowerAscii()),
            (all == null || all.?preferavoidpods.orValue(null) == null ? [] : all.preferavoidpods).map(entry,
              entry.?podsignature.?podcontroller.orValue(null)))
      rules:
      - {messageExpression: variables.fault, reportAs: AvoidPods, valueExpression: variables.name}
      - forEach: variables.controllers.transformList(i, controller, controller == null, i)
        fieldExpression: "'%s[%d].PodSignature'.format([variables.name, item])"
        reason: Required
      - forEach: variables.controllers.transformList(i, controller, controller != null && controller.?controller.orValue(false) != true, i)
        fieldExpression: "'%s[%d].PodSignature.PodController.Controller'.format([variables.name, item])"
        valueExpression: 'false'
        message: must point to a controller
