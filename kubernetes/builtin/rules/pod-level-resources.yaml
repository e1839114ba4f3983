# The resources that a Pod asks for as a whole.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-level-resources}
spec:
  definitions:
    resources:
      featureGate: PodLevelResources
      variables:
        isWindows: variables.spec.?os.name.orValue('') == 'windows'
        main: variables.spec.?containers.orValue([])
        init: variables.spec.?initContainers.orValue([])
        sidecars: variables.init.transformList(i, container, container.?restartPolicy.orValue('') == 'Always', i)
        # The containers that run at one time: in the end, and during each init container.
        stages: |
          [[variables.main, variables.sidecars.map(i, variables.init[i])].flatten()] +
          variables.init.transformList(i, container, !(i in variables.sidecars),
            [container] + variables.sidecars.map(j, j < i, variables.init[j]))
        # For `requests` and `limits`, the most of each resource that a stage needs.
        peaks: |
          ['requests', 'limits'].transformMapEntry(k, kind, {kind:
            cel.bind(stages, variables.stages.map(stage, stage.map(container, dyn(container.resources)[?kind].orValue({}))),
              sets.union(stages.flatten().map(list, list.map(name, string(name))).flatten(), []).transformMapEntry(n, name, {name:
                cel.bind(sums, stages.map(stage, quantity.sum(stage.map(list, name in list, quantity(list[name])))),
                  cel.bind(sizes, sums.map(sum, sum.asApproximateFloat()), sums[sizes.indexOf(sizes.max())].asString()))}))})
      groups:
      - {when: variables.isPod, use: defaults}
      - {when: variables.isWindows, forbidden: may not be set for a windows pod}
      - {when: '!variables.isWindows', use: [pod-resources/claimed, {pod-resources/amounts: {isPodLevel: true}}, consistency]}

    defaults:
      groups:
      - when: has(self.limits) || has(self.requests)
        computedDefaults:
          limits: |
            optional.ofNonZeroValue(variables.peaks.limits.transformMap(name, amount,
              name.startsWith('hugepages-') && !(name in self.?requests.orValue({})), amount))
      - when: has(self.limits)
        computedDefaults:
          requests: optional.ofNonZeroValue(variables.peaks.requests.transformMap(name, amount, name in ['cpu', 'memory'], amount))
      - when: has(self.limits)
        computedDefaults:
          requests: |
            optional.ofNonZeroValue(self.limits.transformMap(name, amount, name in ['cpu', 'memory'] || name.startsWith('hugepages-'), amount))

    consistency:
      givenEmpty: empty
      rules:
      - rule: "!has(self.claims) && !('claims' in variables.empty)"
        fieldPath: .claims
        reason: Forbidden
        message: claims may not be set for Resources at pod-level
      fields:
        requests[*]:
          key: name
          use: {covers: {kind: "'requests'"}}
        limits[*]:
          key: name
          rules:
          - forEach: |
              variables.main.transformList(i, container, container.resources.?limits[?variables.name]
                .optMap(limit, quantity(limit).isGreaterThan(quantity(self))).orValue(false), i)
            fieldExpression: "'^^containers[%d][%s].limits'.format([item, variables.name])"
            valueExpression: variables.main[item].resources.limits[variables.name]
            messageExpression: "'must be less than or equal to pod limits of ' + self"
          groups:
          - when: variables.name.startsWith('hugepages-')
            use: {covers: {kind: "'limits'"}}

    covers:
      inputs: {kind: null, name: variables.name, peaks: variables.peaks}
      variables:
        peak: variables.peaks[variables.kind][?variables.name].orValue(self)
      rules:
      - rule: '!quantity(self).isLessThan(quantity(variables.peak))'
        messageExpression: "'must be greater than or equal to aggregate container %s of %s'.format([variables.kind, variables.peak])"
