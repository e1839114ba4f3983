apiVersion: kcel/v1
kind: RuleSet
metadata: {name: job}
spec:
  targets:
  - {group: batch, kind: Job}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  variables:
    name: self.metadata.?name.orValue('')
    templateLabels: self.spec.template.metadata.?labels.orValue({})

  fields:
    metadata:
      computedDefaults: {labels: 'has(self.labels) ? {} : variables.templateLabels'}
    metadata.name: {use: workload/podNamePrefix}
    spec:
      use: [{job-spec/spec: {warns: oldSelf != optional.of(self)}}, workload/selectsTemplate]
      computedDefaults:
        completions: 'has(self.parallelism) ? optional.none() : optional.of(1)'
        parallelism: '1'
        backoffLimit: 'has(self.backoffLimitPerIndex) ? 2147483647 : 6'
        podReplacementPolicy: "has(self.podFailurePolicy) ? 'Failed' : 'TerminatingOrFailed'"
      fields:
        completionMode: {default: NonIndexed}
        manualSelector, suspend: {default: false}
        managedBy: {droppedWithout: JobManagedBy}
        podFailurePolicy.rules[*].onPodConditions[*]: {until: '1.33', use: job-spec/conditionDefault}
        selector: {required: true, use: workload/tolerantSelector}

  groups:
  - {when: '!self.spec.manualSelector', use: generatedSelector}
  - {when: "self.spec.completionMode == 'Indexed' && self.spec.?completions.orValue(0) > 0", use: lastHostname}
  - {during: [update], use: updates}

  definitions:
    generatedSelector:
      variables:
        standIn: "'00000000-0000-4000-8000-000000000000'"
        storedLabels: oldSelf.?spec.template.metadata.?labels.orValue({})
        storedUid: variables.storedLabels[?'controller-uid']
        uid: self.metadata.?uid.or(variables.storedUid).orValue(variables.standIn)
        generated: |
          {'job-name': variables.name, 'batch.kubernetes.io/job-name': variables.name,
           'controller-uid': variables.uid, 'batch.kubernetes.io/controller-uid': variables.uid}
        # A Job from before 1.27 has only the labels without a prefix.
        expected: |
          variables.generated.transformMap(key, value,
            !key.contains('/') || !oldSelf.hasValue() || key in variables.storedLabels, value)
      groups:
      - {during: [create], use: generate}
      # An old Job that is a manifest, and was never stored, is completed too, and then so is its update.
      - when: '!has(self.spec.selector) && (!oldSelf.hasValue() || variables.storedUid == optional.of(variables.standIn))'
        use: generate
      - when: has(self.spec.selector)
        rules:
        - rule: |
            labelSelector.matches(self.spec.selector, variables.expected) ||
            labelSelector.validate(self.spec.selector).hasValue()
          fieldPath: .spec.selector
          valueExpression: self.spec.selector
          message: '`selector` not auto-generated'
        - forEach: variables.expected.filter(key, variables.templateLabels[?key] != variables.expected[?key])
          rule: item in variables.templateLabels
          fieldExpression: "'spec.template.metadata.labels[%s]'.format([item])"
          reason: Required
          messageExpression: "\"must be '%s'\".format([variables.expected[item]])"
        fields:
          spec.template.metadata.labels[*]:
            key: key
            rules:
            - rule: self == variables.expected[?variables.key].orValue(self)
              valueExpression: variables.templateLabels
              messageExpression: "\"must be '%s'\".format([variables.expected[variables.key]])"

    generate:
      variables:
        labels: |
          sets.union(variables.templateLabels.map(key, key), variables.generated.map(key, key)).transformMapEntry(_, key,
            {key: variables.templateLabels[?key].or(variables.generated[?key]).value()})
      fields:
        # A Job that has taken its template's labels shares them.
        metadata:
          when: has(self.labels) && self.labels == variables.templateLabels
          set: {labels: variables.labels}
        spec.template.metadata:
          set: {labels: variables.labels}
        spec:
          set: {selector: 'dyn(self).?selector.orValue({})'}
        spec.selector:
          set:
            matchLabels: |
              cel.bind(given, self.?matchLabels.orValue({}),
                sets.union(given.map(key, key), ['batch.kubernetes.io/controller-uid']).transformMapEntry(_, key,
                  {key: given[?key].orValue(variables.uid)}))

    lastHostname:
      variables:
        hostname: "'%s-%d'.format([variables.name, self.spec.completions - 1])"
      rules:
      - rule: '!format.dns1123Label().validate(variables.hostname).hasValue()'
        fieldPath: .metadata.name
        valueExpression: variables.name
        messageExpression: "'will not able to create pod with invalid DNS label: ' + variables.hostname"

    updates:
      variables:
        isSuspended: oldSelf.?spec.suspend.orValue(false)
        isNew: '!oldSelf.?status.?startTime.hasValue()'
        hasStopped: |
          oldSelf.?status.?active.orValue(0) == 0 &&
          (variables.isNew || oldSelf.?status.?conditions.orValue([]).exists(one, one.type == 'Suspended' && one.status == 'True'))
      fields:
        spec:
          fields:
            selector, completionMode, podFailurePolicy, successPolicy, backoffLimitPerIndex, managedBy: {immutable: true}
          groups:
          - when: self.completionMode != 'Indexed'
            fields:
              completions: {immutable: true}
          - when: self.completionMode == 'Indexed' && has(self.completions)
            rules:
            - rule: self.?completions == oldSelf.?completions || self.completions == self.parallelism
              fieldPath: .completions
              message: can only be modified in tandem with spec.parallelism
        spec.template:
          groups:
          - featureGate: '!MutablePodResourcesForSuspendedJobs'
            use: {template: {isWaiting: variables.isSuspended && variables.isNew}}
          - featureGate: MutablePodResourcesForSuspendedJobs
            use:
              template:
                isWaiting: variables.isSuspended && variables.hasStopped
                further: ['spec.containers[*].resources', 'spec.initContainers[*].resources']

    template:
      description: A Job that waits may change where its Pods will run.
      inputs: {isWaiting: null, further: []}
      groups:
      - {when: '!variables.isWaiting', immutable: true}
      - when: variables.isWaiting
        immutable:
          except: |
            ['metadata.labels', 'metadata.annotations', 'spec.nodeSelector', 'spec.tolerations', 'spec.schedulingGates', 'spec.affinity'] +
            variables.further.map(field, string(field))
        rules:
        - rule: |
            self.spec.?affinity.?podAffinity == oldSelf.spec.?affinity.?podAffinity &&
            self.spec.?affinity.?podAntiAffinity == oldSelf.spec.?affinity.?podAntiAffinity
          valueExpression: self
          message: field is immutable
