apiVersion: kcel/v1
kind: RuleSet
metadata: {name: stateful-set}
spec:
  targets:
  - {group: apps, kind: StatefulSet}
  nameFormat: dns1123Label
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers

  fields:
    spec:
      use: fixedFields
      variables:
        hasBadSelector: has(self.selector) && labelSelector.validate(self.selector).hasValue()
      rules:
      - rule: self.podManagementPolicy in ['OrderedReady', 'Parallel']
        fieldPath: .podManagementPolicy
        message: must be 'OrderedReady' or 'Parallel'
      fields:
        replicas: {default: 1, minimum: 0}
        minReadySeconds, ordinals.start: {minimum: 0}
        podManagementPolicy: {default: OrderedReady}
        serviceName: {during: [create], since: "1.33", when: self != '', format: dns1123Label}
        selector: {required: true, use: [meta/labelSelector, {workload/selectsSome: {kind: "'statefulset'"}}]}
        template.spec: {use: {workload/runsForever: {kind: StatefulSet}}}
        updateStrategy:
          groups:
          - {featureGate: '!StatefulSetRecreateStrategy', use: updateStrategy}
          - {featureGate: StatefulSetRecreateStrategy, use: {updateStrategy: {newer: [Recreate]}}}
        volumeClaimTemplates[*]: {use: claimTemplate}
        persistentVolumeClaimRetentionPolicy:
          default: {}
          fields:
            whenDeleted, whenScaled: {default: Retain, enum: [Retain, Delete]}
        revisionHistoryLimit:
          default: 10
          groups:
          - since: '1.33'
            rules:
            - rule: self >= 0
              severity: Warning
              message: a negative value retains all historical revisions; a value >= 0 is recommended
      groups:
      - when: variables.hasBadSelector
        rules:
        - {reason: Invalid, fieldPath: .selector, valueExpression: self.selector}
      - when: '!variables.hasBadSelector'
        unchecked: otherwise
        use: [workload/selectsTemplate, pods, uncheckedPods]

  definitions:
    fixedFields:
      groups:
      - until: '1.32'
        immutable:
          except: [replicas, ordinals, template, updateStrategy, persistentVolumeClaimRetentionPolicy, minReadySeconds]
          reason: Forbidden
          message: >-
            updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', 'updateStrategy',
            'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden
      - since: '1.33'
        until: '1.36'
        immutable:
          except: [replicas, ordinals, template, updateStrategy, revisionHistoryLimit,
                   persistentVolumeClaimRetentionPolicy, minReadySeconds]
          reason: Forbidden
          message: >-
            updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', 'updateStrategy',
            'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden
      - since: '1.37'
        fields:
          podManagementPolicy, selector, serviceName, volumeClaimTemplates: {immutable: true}

    uncheckedPods:
      description: Only the template's metadata was checked.
      until: '1.33'
      variables:
        spec: self.template.spec
      fields:
        template: {unchecked: true, use: {pod/template: {warns: false}}}
        template.metadata: {use: pod/templateMetadata}
      groups:
      - when: oldSelf != optional.of(self)
        fields:
          template: {use: pod/templateWarnings}

    pods:
      since: '1.34'
      variables:
        # As text, since `==` can take a list with a repeated key for another.
        text: json.encode(self.template.spec)
        storedText: json.encode(oldSelf.value().template.spec)
        areNew: |
          !oldSelf.hasValue() || variables.text != variables.storedText ||
          oldSelf.?template.metadata != optional.of(self.template.metadata) ||
          oldSelf.?volumeClaimTemplates != self.?volumeClaimTemplates
        claims: self.?volumeClaimTemplates.orValue([]).map(claim, claim.metadata.?name.orValue(''))
        # Of the type that other workloads pass, so that all share one compiled form of the Pod's rules.
        validClaims: variables.claims.map(name, !format.dns1123Label().validate(name).hasValue(), dyn(name))
      groups:
      - when: variables.areNew
        fields:
          template: {use: {pod/template: {warns: true, claims: variables.validClaims, checksHostname: false}}}
          volumeClaimTemplates[*]: {use: claimAsVolume}
      # Templates were once stored unchecked, and may stay as they are.
      - during: [update]
        when: '!variables.areNew && oldSelf != optional.of(self)'
        fields:
          template: {use: pod/templateWarnings}

    claimAsVolume:
      key: index
      variables:
        name: variables.claims[variables.index]
      rules:
      - messageExpression: "variables.name == '' ? optional.none() : format.dns1123Label().validate(variables.name)"
        fieldPath: .metadata.name
        fieldExpression: "'^^template.spec.volumes[%d].name'.format([variables.index])"
      - forEach: "variables.name == '' ? ['name', 'persistentVolumeClaim.claimName'] : []"
        fieldPath: .metadata.name
        fieldExpression: "'^^template.spec.volumes[%d].%s'.format([variables.index, item])"
        reason: Required

    updateStrategy:
      parameters: {newer: []}
      # One that names its type gets no rollingUpdate.
      computedDefaults:
        rollingUpdate: 'has(self.type) ? optional.none() : optional.of({})'
        type: "'RollingUpdate'"
      rules:
      - rule: self.type in ['RollingUpdate', 'OnDelete'] + variables.newer
        valueExpression: self
        message: must be 'RollingUpdate' or 'OnDelete'
      - rule: "!(self.type in ['OnDelete'] + variables.newer) || !has(self.rollingUpdate)"
        fieldPath: .rollingUpdate
        valueExpression: self.rollingUpdate
        message: only allowed for updateStrategy 'RollingUpdate'
      fields:
        rollingUpdate.maxUnavailable: {droppedWithout: MaxUnavailableStatefulSet}
      groups:
      - when: self.type == 'RollingUpdate'
        fields:
          rollingUpdate.partition: {default: 0, minimum: 0}
          rollingUpdate:
            featureGate: MaxUnavailableStatefulSet
            computedDefaults: {maxUnavailable: '1'}
          rollingUpdate.maxUnavailable:
            use: workload/intOrPercent
            rules:
            - {rule: "!string(self).matches('^0+%?$')", message: cannot be 0}

    claimTemplate:
      set: {apiVersion: "'v1'", kind: "'PersistentVolumeClaim'"}
      fields:
        status.phase: {default: Pending}
        spec.volumeMode: {default: Filesystem}
      groups:
      - during: [create]
        fields:
          spec: {since: "1.34", use: persistent-volume-claim/spec}
      - during: [create]
        fields:
          spec: {reportAs: ^, use: claimWarnings}
      - during: [update]
        fields:
          spec: {reportAs: ^Spec, use: claimWarnings}

    claimWarnings:
      fields:
        resources.requests.storage, resources.limits.storage: {use: core/wholeBytes}
