# A Pod's affinity and topology spread.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-affinity}
spec:
  definitions:
    nodeAffinity:
      fields:
        requiredDuringSchedulingIgnoredDuringExecution: {use: node-selector/required}
        preferredDuringSchedulingIgnoredDuringExecution[*]:
          fields:
            weight: {use: weight}
            preference: {use: {node-selector/term: {checksValues: false}}}

    weight:
      rules:
      - {rule: self >= 1 && self <= 100, message: must be in the range 1-100}

    positive:
      rules:
      - {rule: self > 0, message: must be greater than zero}

    podAffinity:
      description: Or anti-affinity.
      fields:
        requiredDuringSchedulingIgnoredDuringExecution[*]: {use: term}
        preferredDuringSchedulingIgnoredDuringExecution[*]:
          fields:
            weight: {use: weight}
            podAffinityTerm: {use: term}

    term:
      inputs: {stored: variables.stored}
      variables:
        term: self
        # A stored spec that has an invalid selector in some term may keep any value.
        storedSelectors: |
          [variables.stored.?affinity.?podAffinity, variables.stored.?affinity.?podAntiAffinity].map(affinity,
            affinity.?requiredDuringSchedulingIgnoredDuringExecution.orValue([]) +
            affinity.?preferredDuringSchedulingIgnoredDuringExecution.orValue([]).map(one, one.podAffinityTerm)
          ).flatten().map(term, [term.?labelSelector.orValue({}), term.?namespaceSelector.orValue({})]).flatten()
        checksValues: variables.storedSelectors.all(selector, !labelSelector.validate(selector).hasValue())
      rules:
      - {rule: self.topologyKey != '', fieldPath: .topologyKey, reason: Required, message: can not be empty}
      fields:
        topologyKey: {format: qualifiedName}
        namespaces[*]: {reportAs: ^^namespace, format: dns1123Label}
        labelSelector, namespaceSelector:
          groups:
          - {during: [create], use: meta/labelSelector}
          - {during: [update], use: {meta/labelSelector: {checksValues: variables.checksValues}}}
        mismatchLabelKeys: {use: labelKeys}
        matchLabelKeys: {use: [labelKeys, unselectedKeys]}
        matchLabelKeys[*]:
          rules:
          - rule: '!(self in variables.term.?mismatchLabelKeys.orValue([]))'
            message: exists in both matchLabelKeys and mismatchLabelKeys

    labelKeys:
      groups:
      - when: '!has(variables.term.labelSelector)'
        forbidden: must not be specified when labelSelector is not set
      - when: has(variables.term.labelSelector)
        fields:
          '[*]': {format: qualifiedName}

    unselectedKeys:
      description: A Pod's selector has had these keys merged in, so only a second use of one is wrong.
      variables:
        labels: variables.term.?labelSelector.?matchLabels.orValue({}).map(key, key)
        keys: variables.labels + variables.term.?labelSelector.?matchExpressions.orValue([]).map(requirement, requirement.key)
      rules:
      - forEach: sets.intersection(variables.keys.duplicates(), self)
        fieldExpression: "'^[%d]'.format([self.lastIndexOf(item)])"
        valueExpression: item
        message: exists in both matchLabelKeys and labelSelector

    mergedLabelKeys:
      description: A new Pod's values for the keys of a term or a constraint become part of its selector.
      when: has(self.matchLabelKeys) || has(dyn(self).mismatchLabelKeys)
      variables:
        labels: variables.metadata.?labels.orValue({})
        added: |
          [['matchLabelKeys', 'In'], ['mismatchLabelKeys', 'NotIn']].map(kind,
            dyn(self)[?kind[0]].orValue([]).map(key, key in variables.labels,
              {'key': dyn(key), 'operator': dyn(kind[1]), 'values': dyn([variables.labels[key]])})).flatten()
      fields:
        labelSelector:
          set:
            matchExpressions: optional.ofNonZeroValue(dyn(self.?matchExpressions.orValue([])) + dyn(variables.added))

    topologySpread:
      variables:
        # A stored spec that has an invalid selector may keep any.
        checksSelectors: oldSelf.orValue([]).all(one, !one.?labelSelector.optFlatMap(old, labelSelector.validate(old)).hasValue())
      rules:
      # Of two that are alike, the server blames the first.
      - forEach: self.map(one, [one.topologyKey, one.whenUnsatisfiable]).reverse().duplicateIndexes().map(i, size(self) - 1 - i)
        fieldExpression: "'[%d].{topologyKey, whenUnsatisfiable}'.format([item])"
        valueExpression: "'{%s, %s}'.format([self[item].topologyKey, self[item].whenUnsatisfiable])"
        reason: Duplicate
      fields:
        '[*]':
          variables:
            term: self
          fields:
            maxSkew: {use: positive}
            topologyKey: {required: can not be empty}
            whenUnsatisfiable: {enum: [DoNotSchedule, ScheduleAnyway]}
            nodeAffinityPolicy, nodeTaintsPolicy: {enum: [Honor, Ignore]}
            minDomains:
              use: positive
              rules:
              - rule: variables.term.whenUnsatisfiable == 'DoNotSchedule'
                messageExpression: "'can only use minDomains if whenUnsatisfiable=DoNotSchedule, not ' + variables.term.whenUnsatisfiable"
            labelSelector:
              groups:
              - {during: [create], use: meta/labelSelector}
              - {during: [update], when: variables.checksSelectors, use: meta/labelSelector}
            matchLabelKeys:
              use: labelKeys
              groups:
              - until: '1.33'
                when: '!has(variables.term.labelSelector)'
                fields:
                  '[*]': {format: qualifiedName}
              - {featureGate: MatchLabelKeysInPodTopologySpreadSelectorMerge, use: unselectedKeys}
              - featureGate: '!MatchLabelKeysInPodTopologySpreadSelectorMerge'
                fields:
                  '[*]':
                    rules:
                    - rule: |
                        !(self in variables.term.?labelSelector.?matchLabels.orValue({})) &&
                        variables.term.?labelSelector.?matchExpressions.orValue([]).all(requirement, requirement.key != self)
                      message: exists in both matchLabelKeys and labelSelector
