# A container's resources.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-resources}
spec:
  definitions:
    resources:
      variables:
        limits: self.?limits.orValue({})
        names: variables.limits.map(name, name) + self.?requests.orValue({}).map(name, name)
      rules:
      - rule: |
          variables.names.exists(name, name in ['cpu', 'memory']) ||
          !variables.names.exists(name, name.startsWith('hugepages-'))
        reason: Forbidden
        message: HugePages require cpu or memory
      fields:
        claims: {use: claims}
        limits[*], requests[*]: {key: name, use: amount}
        requests[*]:
          key: name
          variables:
            limit: variables.limits[?variables.name]
            overcommits: |
              (!variables.name.contains('/') || variables.name.contains('kubernetes.io/')) &&
              !variables.name.startsWith('hugepages-')
          rules:
          - rule: variables.limit.hasValue() || variables.overcommits
            reportAs: ^^limits
            reason: Required
            message: Limit must be set for non overcommitable resources
          - rule: |
              variables.limit.optMap(limit, self == limit ||
                quantity(self).compareTo(quantity(limit)) in (variables.overcommits ? [-1, 0] : [0])).orValue(true)
            reportAs: ^
            messageExpression: |
              'must be %sequal to %s limit of %s'.format([
                variables.overcommits ? 'less than or ' : '', variables.name, variables.limit.value()])

    amount:
      variables:
        # A quantity is in its canonical form, and no finer than thousandths.
        isFraction: self.endsWith('m') || self.endsWith('e-3')
      rules:
      - {rule: "!self.startsWith('-')", message: must be greater than or equal to 0}
      groups:
      - when: variables.isFraction && variables.name in ['memory', 'ephemeral-storage']
        during: [create]
        rules:
        - severity: Warning
          messageExpression: "'fractional byte value \"%s\" is invalid, must be an integer'.format([self])"
      - when: "!(variables.name in ['cpu', 'memory', 'ephemeral-storage'])"
        use: otherAmount

    otherAmount:
      variables:
        faults: format.qualifiedName().validate(variables.name)
        hasDomain: variables.name.contains('/')
        isForeign: variables.hasDomain && !variables.name.contains('kubernetes.io/')
        isExtended: |
          variables.isForeign && !variables.name.startsWith('requests.') &&
          !format.qualifiedName().validate('requests.' + variables.name).hasValue()
        isHugePages: variables.name.startsWith('hugepages-')
        isCount: |
          variables.name in ['configmaps', 'persistentvolumeclaims', 'pods', 'replicationcontrollers',
            'resourcequotas', 'secrets', 'services', 'services.loadbalancers', 'services.nodeports']
        isStandard: |
          variables.isCount || variables.isHugePages ||
          variables.name.matches(r'^((requests|limits)\.(cpu|memory|ephemeral-storage)|(requests\.)?storage|requests\.hugepages-.*)$')
      rules:
      - {messageExpression: variables.faults, valueExpression: variables.name}
      - rule: variables.faults.hasValue() || variables.hasDomain || variables.isStandard
        valueExpression: variables.name
        message: must be a standard resource type or fully qualified
      - rule: variables.hasDomain || variables.isHugePages
        valueExpression: variables.name
        message: must be a standard resource for containers
      - rule: '!variables.isForeign || variables.isExtended'
        valueExpression: variables.name
        message: doesn't follow extended resource name standard
      - {rule: '!variables.isFraction || !variables.isCount && !variables.isExtended', message: must be an integer}
      groups:
      - when: variables.isHugePages
        during: [create]
        variables:
          size: variables.name.substring(size('hugepages-'))
          page: 'isQuantity(variables.size) ? quantity(variables.size).asApproximateFloat() : 0.0'
          pages: math.ceil(math.abs(quantity(self).asApproximateFloat())) / variables.page
        rules:
        - rule: variables.page > 0.0 && math.floor(variables.page) == variables.page && math.floor(variables.pages) == variables.pages
          messageExpression: "'%s is not positive integer multiple of %s'.format([self, variables.name])"

    claims:
      variables:
        claims: self
        declared: variables.spec.?resourceClaims.orValue([]).map(claim, claim.name).filter(name, name != '').distinct().sort()
      fields:
        '[*]':
          key: index
          rules:
          - {rule: self.name != '', reason: Required}
          groups:
          - when: self.name != ''
            variables:
              earlier: variables.claims.slice(0, variables.index).filter(claim, claim.name == self.name)
              isTaken: variables.earlier.exists(claim, !has(claim.request))
            rules:
            - rule: '!variables.isTaken && variables.earlier.all(claim, has(self.request) && claim.request != self.request)'
              reason: Duplicate
              valueExpression: "variables.isTaken || !has(self.request) ? self.name : self.name + '/' + self.request"
            - rule: self.name in variables.declared
              reason: NotFound
              valueExpression: self.name
              messageExpression: |
                'must be one of the names in pod.spec.resourceClaims' +
                (variables.declared == [] ? ' which is empty' : ': ' + variables.declared.join(', '))
            fields:
              request: {when: '!variables.isTaken', format: dns1123Label}

    resizePolicy:
      rules:
      - forEach: self.duplicateIndexesBy(policy, policy.resourceName)
        fieldExpression: "'[%d]'.format([item])"
        valueExpression: self[item].resourceName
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
