# The resources of a container, and a Pod's overhead and claims.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-resources}
spec:
  definitions:
    requirements:
      use: claimed
      groups:
      # Most have only CPU and memory, and ask for no more than their limits.
      - when: |
          has(self.limits) && self.limits.exists(name, amount, amount.startsWith('-') || !(name in ['cpu', 'memory'])) ||
          has(self.requests) && self.requests.exists(name, amount, amount.startsWith('-') || !(name in ['cpu', 'memory']) ||
            has(self.limits) && name in self.limits && quantity(amount).isGreaterThan(quantity(self.limits[name])))
        use: amounts

    claimed:
      fields:
        claims: {droppedWithout: DynamicResourceAllocation, use: claims}

    amounts:
      parameters: {isPodLevel: false}
      variables:
        limits: self.?limits.orValue({})
        lists: '[variables.limits, self.?requests.orValue({})]'
      groups:
      - use: backedHugePages
        fields:
          limits[*], requests[*]: {key: name, use: amount}
      fields:
        requests[*]:
          key: name
          when: self != variables.limits[?variables.name].orValue('')
          variables:
            mayBeLess: |
              !variables.name.startsWith('hugepages-') && (!variables.name.contains('/') || variables.name.contains('kubernetes.io/'))
          groups:
          - when: variables.name in variables.limits
            reportAs: ^
            rules:
            - rule: 'quantity(self).compareTo(quantity(variables.limits[variables.name])) in (variables.mayBeLess ? [-1, 0] : [0])'
              messageExpression: |
                'must be %sequal to %s limit of %s'.format([
                  variables.mayBeLess ? 'less than or ' : '', variables.name, variables.limits[variables.name]])
          - when: '!variables.mayBeLess && !(variables.name in variables.limits)'
            reportAs: ^^limits
            rules:
            - {reason: Required, message: Limit must be set for non overcommitable resources}

    overhead:
      description: The server takes it for a container's limits.
      parameters: {isPodLevel: false}
      variables:
        lists: '[self]'
      use: backedHugePages
      groups:
      - reportAs: limits
        fields:
          '[*]': {key: name, use: amount}

    backedHugePages:
      rules:
      - rule: |
          variables.lists.exists(list, 'cpu' in list || 'memory' in list) ||
          !variables.lists.exists(list, list.exists(name, name.startsWith('hugepages-')))
        reason: Forbidden
        message: HugePages require cpu or memory

    amount:
      inputs: {name: variables.name, isPodLevel: variables.isPodLevel, stored: variables.stored}
      rules:
      - {rule: "!self.startsWith('-')", message: must be greater than or equal to 0}
      groups:
      - when: "!(variables.name in ['cpu', 'memory']) && (variables.isPodLevel || variables.name != 'ephemeral-storage')"
        use:
          resource-names/name: {name: variables.name, user: "variables.isPodLevel ? 'pods' : 'containers'", isAmount: true}
        groups:
        - {when: "variables.name.startsWith('hugepages-')", use: hugePages}

    hugePages:
      ratchet: true
      variables:
        storedLists: |
          [variables.stored.?overhead.orValue({})] +
          [variables.stored.?containers.orValue([]), variables.stored.?initContainers.orValue([])].flatten().map(container,
            [container.resources.?limits.orValue({}), container.resources.?requests.orValue({})]).flatten()
        # Of this amount, and then of the stored ones: a spec with one that is not may keep any.
        areWhole: |
          ([{variables.name: self}] + variables.storedLists).map(list, list.all(name, amount, !name.startsWith('hugepages-') ||
            cel.bind(size, name.substring(size('hugepages-')), isQuantity(size) &&
              cel.bind(page, quantity(size).asApproximateFloat(), page > 0.0 && math.floor(page) == page &&
                cel.bind(pages, math.ceil(math.abs(quantity(amount).asApproximateFloat())) / page, math.floor(pages) == pages)))))
      rules:
      - rule: variables.areWhole[0] || false in variables.areWhole.slice(1, size(variables.areWhole))
        messageExpression: "'%s is not positive integer multiple of %s'.format([self, variables.name])"

    resourceClaims:
      description: Those that a Pod declares.
      variables:
        repeats: self.duplicateIndexesBy(claim, claim.name)
      fields:
        '[*]':
          key: index
          rules:
          - rule: has(self.resourceClaimName) || has(self.resourceClaimTemplateName)
            valueExpression: self
            message: 'must specify one of: `resourceClaimName`, `resourceClaimTemplateName`'
          - rule: '!has(self.resourceClaimName) || !has(self.resourceClaimTemplateName)'
            valueExpression: self
            message: at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified
          fields:
            name:
              required: true
              rules:
              - {rule: '!(variables.index in variables.repeats)', reason: Duplicate}
              groups:
              - {when: '!(variables.index in variables.repeats)', format: dns1123Label}
            resourceClaimName, resourceClaimTemplateName: {format: dns1123Subdomain}

    claims:
      variables:
        claims: self
        declared: sets.difference(variables.spec.?resourceClaims.orValue([]).map(claim, claim.name), [''])
        undeclared: sets.difference(self.map(claim, claim.name), variables.declared)
        repeated: self.duplicatesBy(claim, claim.name)
      fields:
        '[*]':
          key: index
          rules:
          - {rule: self.name != '', reason: Required}
          groups:
          - when: self.name != ''
            variables:
              earlier: 'self.name in variables.repeated ? variables.claims.slice(0, variables.index).filter(claim, claim.name == self.name) : []'
              isTaken: variables.earlier.exists(claim, !has(claim.request))
            rules:
            - rule: '!variables.isTaken && variables.earlier.all(claim, has(self.request) && claim.request != self.request)'
              reason: Duplicate
              valueExpression: "variables.isTaken || !has(self.request) ? self.name : self.name + '/' + self.request"
            - rule: '!(self.name in variables.undeclared)'
              reason: NotFound
              valueExpression: self.name
              messageExpression: |
                'must be one of the names in pod.spec.resourceClaims' +
                (variables.declared == [] ? ' which is empty' : ': ' + variables.declared.sort().join(', '))
            fields:
              request: {when: '!variables.isTaken', format: dns1123Label}

    resizePolicy:
      rules:
      - forEach: self.duplicateIndexesBy(policy, policy.resourceName)
        fieldExpression: "'[%d]'.format([item])"
        valueExpression: self[item].resourceName
        goType: core.v1.ResourceName
        reason: Duplicate
      fields:
        '[*].resourceName': {reportAs: ^^, required: true, enum: [cpu, memory]}
        '[*].restartPolicy':
          reportAs: ^^
          groups:
          - {required: true, enum: [NotRequired, RestartContainer]}
          rules:
          - rule: variables.spec.restartPolicy != 'Never' || self == 'NotRequired'
            message: must be 'NotRequired' when `restartPolicy` is 'Never'
