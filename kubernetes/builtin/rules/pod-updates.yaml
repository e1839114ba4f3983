# What an update of a Pod may change.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-updates}
spec:
  definitions:
    updates:
      fields:
        metadata: {use: annotations}
        spec: {use: spec}
      groups:
      - {until: '1.31', use: fixedQuality}

    fixedQuality:
      variables:
        # For the new Pod and the stored one, and then for each container: the requests and the limits that count.
        amounts: |
          [self.spec, oldSelf.value().spec].map(spec, (spec.?containers.orValue([]) + spec.?initContainers.orValue([])).map(one,
            [one.resources.?requests, one.resources.?limits].map(list,
              list.orValue({}).transformMap(name, amount, name in ['cpu', 'memory'] && sign(quantity(amount)) > 0, amount))))
        classes: |
          variables.amounts.map(all, all.flatten().all(list, size(list) == 0) ? 'BestEffort' :
            all.all(one, size(one[1]) == 2 && one[0] == one[1]) ? 'Guaranteed' : 'Burstable')
        counts: '[self.spec, oldSelf.value().spec].map(spec, [size(spec.?containers.orValue([])), size(spec.?initContainers.orValue([]))])'
      rules:
      - rule: variables.classes[0] == variables.classes[1] || variables.counts[0] != variables.counts[1]
        reportAs: metadata
        valueExpression: oldSelf.?status.?qosClass.orValue('')
        message: Pod QoS is immutable

    annotations:
      variables:
        new: self.?annotations.orValue({})
        old: oldSelf.?annotations.orValue({})
      rules:
      - forEach: |
          sets.union(variables.old.map(key, key), variables.new.map(key, key)).filter(key,
            key == 'kubernetes.io/config.mirror' || key.startsWith('container.apparmor.security.beta.kubernetes.io/'))
        rule: variables.new[?item] == variables.old[?item]
        fieldExpression: "'annotations[%s]'.format([item])"
        reason: Forbidden
        messageExpression: |
          'may not %s %s'.format([item in variables.old ? 'remove or update' : 'add',
            item.startsWith('container.') ? 'AppArmor annotations' : 'mirror pod annotation'])

    spec:
      description: The server stops at a change in the number of containers, and at a longer deadline.
      variables:
        old: oldSelf.value()
        resized: |
          ['containers', 'initContainers'].filter(list,
            size(dyn(self)[?list].orValue([])) != size(dyn(variables.old)[?list].orValue([]))).first()
        deadline: self.?activeDeadlineSeconds.orValue(0)
        deadlineFault: |
          variables.deadline < 0 || variables.deadline > 2147483647 ? 'must be between 0 and 2147483647, inclusive' :
          variables.deadline > oldSelf.?activeDeadlineSeconds.orValue(variables.deadline) ? 'must be less than or equal to previous value' : ''
      rules:
      - rule: '!variables.resized.hasValue()'
        fieldExpression: variables.resized.value()
        reason: Forbidden
        message: pod updates may not add or remove containers
      groups:
      - when: '!variables.resized.hasValue()'
        rules:
        - {messageExpression: variables.deadlineFault, fieldPath: .activeDeadlineSeconds}
        groups:
        - {when: variables.deadlineFault == '', use: [narrowing, fixed]}

    narrowing:
      variables:
        tolerations: |
          [variables.old, self].map(spec, spec.?tolerations.orValue([]).map(one,
            [one.?key.orValue(''), one.?operator.orValue(''), one.?value.orValue(''), one.?effect.orValue('')]))
        gates: '[self, variables.old].map(spec, spec.?schedulingGates.orValue([]).map(gate, gate.name))'
      rules:
      - rule: has(self.activeDeadlineSeconds) || !has(oldSelf.activeDeadlineSeconds)
        fieldPath: .activeDeadlineSeconds
        valueExpression: 'null'
        message: must not update from a positive integer to nil value
      - rule: sets.difference(variables.tolerations[0], variables.tolerations[1]) == []
        fieldPath: .tolerations
        reason: Forbidden
        message: existing toleration can not be modified except its tolerationSeconds
      - forEach: sets.difference(variables.gates[0], variables.gates[1])
        fieldExpression: "'schedulingGates[%d].name'.format([variables.gates[0].lastIndexOf(item)])"
        reason: Forbidden
        messageExpression: "\"only deletion is allowed, but found new scheduling gate '%s'\".format([item])"

    fixed:
      variables:
        # Then `affinity` may come or go with it.
        changesOnlyNodeAffinity: |
          self.?affinity.?nodeAffinity != oldSelf.?affinity.?nodeAffinity &&
          self.?affinity.?podAffinity == oldSelf.?affinity.?podAffinity &&
          self.?affinity.?podAntiAffinity == oldSelf.?affinity.?podAntiAffinity
      immutable:
        except: |
          ['containers[*].image', 'initContainers[*].image', 'activeDeadlineSeconds', 'tolerations', 'schedulingGates'] +
          (has(variables.old.schedulingGates) ? ['nodeSelector', variables.changesOnlyNodeAffinity ? 'affinity' : 'affinity.nodeAffinity'] : [])
        reason: Forbidden
        message: pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)
        diff: true
      groups:
      - {when: has(variables.old.schedulingGates), use: gated}

    gated:
      description: A Pod that still has a scheduling gate may narrow its choice of nodes.
      variables:
        terms: self.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
        oldTerms: oldSelf.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms.orValue([])
      rules:
      - rule: oldSelf.?nodeSelector.orValue({}).all(key, value, self.?nodeSelector[?key] == optional.of(value))
        fieldPath: .nodeSelector
        valueExpression: 'has(self.nodeSelector) ? dyn(self.nodeSelector) : null'
        message: only additions to spec.nodeSelector are allowed (no mutations or deletions)
      - rule: size(variables.oldTerms) in [0, size(variables.terms)]
        fieldPath: .affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
        valueExpression: 'variables.terms == [] ? null : dyn(variables.terms)'
        goType: '[]core.v1.NodeSelectorTerm'
        message: no additions/deletions to non-empty NodeSelectorTerms list are allowed
      - forEach: 'size(variables.terms) == size(variables.oldTerms) ? lists.range(size(variables.terms)) : []'
        # An empty term matches no node, so it must stay empty.
        rule: |
          cel.bind(new, dyn(variables.terms[item]), cel.bind(old, dyn(variables.oldTerms[item]),
            size(old) == 0 ? size(new) == 0 :
            old.all(list, size(new[?list].orValue([])) >= size(old[list]) && new[list].slice(0, size(old[list])) == old[list])))
        fieldExpression: "'affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[%d]'.format([item])"
        valueExpression: variables.terms[item]
        message: only additions are allowed (no mutations or deletions)
