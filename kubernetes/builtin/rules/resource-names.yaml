# The names of resources, such as `cpu` and `example.com/gpu`.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: resource-names}
spec:
  definitions:
    name:
      inputs:
        name: null
        # Each of `containers`, `pods` and `quota` takes only some of the standard names; `nodes` takes any name.
        user: null
        # If `self` is how much of it there is, in canonical form and no finer than thousandths.
        isAmount: false
      variables:
        faults: format.qualifiedName().validate(variables.name)
        hasDomain: variables.name.contains('/')
        isForeign: variables.hasDomain && !variables.name.contains('kubernetes.io/')
        isExtended: |
          variables.isForeign && !variables.name.startsWith('requests.') &&
          !format.qualifiedName().validate('requests.' + variables.name).hasValue()
        isCompute: variables.name in ['cpu', 'memory', 'ephemeral-storage'] || variables.name.startsWith('hugepages-')
        isCount: |
          variables.name in ['configmaps', 'persistentvolumeclaims', 'pods', 'replicationcontrollers',
            'resourcequotas', 'secrets', 'services', 'services.loadbalancers', 'services.nodeports']
        isForQuota: |
          variables.isCompute || variables.isCount || variables.name.startsWith('requests.hugepages-') ||
          variables.name in ['limits.cpu', 'limits.ephemeral-storage', 'limits.memory',
            'requests.cpu', 'requests.ephemeral-storage', 'requests.memory', 'requests.storage']
        isKnown: variables.hasDomain || variables.isForQuota || variables.name == 'storage'
      groups:
      - when: variables.user != 'nodes'
        rules:
        - {messageExpression: variables.faults, valueExpression: variables.name, goType: core.v1.ResourceName}
        - rule: variables.isKnown || variables.faults.hasValue()
          valueExpression: variables.name
          goType: core.v1.ResourceName
          message: must be a standard resource type or fully qualified
      - when: variables.user == 'containers'
        rules:
        - rule: variables.hasDomain || variables.isCompute
          valueExpression: variables.name
          goType: core.v1.ResourceName
          message: must be a standard resource for containers
        - rule: '!variables.isForeign || variables.isExtended'
          valueExpression: variables.name
          goType: core.v1.ResourceName
          message: doesn't follow extended resource name standard
      - when: variables.user == 'quota'
        rules:
        - rule: variables.hasDomain || variables.isForQuota
          valueExpression: variables.name
          goType: core.v1.ResourceName
          message: must be a standard resource for quota
      - when: variables.user == 'pods' && variables.isKnown && !variables.faults.hasValue()
        rules:
        - rule: variables.isCompute && variables.name != 'ephemeral-storage'
          reason: NotSupported
          valueExpression: variables.name
          message: 'supported values: "cpu", "hugepages-", "memory"'
      - when: variables.isAmount && (self.endsWith('m') || self.endsWith('e-3'))
        rules:
        - {rule: '!variables.isCount && !variables.isExtended', message: must be an integer}
