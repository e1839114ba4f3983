# The names of resources, such as `cpu` and `example.com/gpu`.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: resource-names}
spec:
  definitions:
    amount:
      description: A value of a map by resource name.
      inputs:
        # `containers` and `quota` each take only some of the standard names.
        user: null
        mayBeFraction: false
      key: name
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
      rules:
      - {messageExpression: variables.faults, valueExpression: variables.name}
      - rule: variables.hasDomain || variables.isForQuota || variables.name == 'storage' || variables.faults.hasValue()
        valueExpression: variables.name
        message: must be a standard resource type or fully qualified
      groups:
      - when: variables.user == 'containers'
        rules:
        - rule: variables.hasDomain || variables.isCompute
          valueExpression: variables.name
          message: must be a standard resource for containers
        - rule: '!variables.isForeign || variables.isExtended'
          valueExpression: variables.name
          message: doesn't follow extended resource name standard
      - when: variables.user == 'quota'
        rules:
        - rule: variables.hasDomain || variables.isForQuota
          valueExpression: variables.name
          message: must be a standard resource for quota
      # A quantity is in its canonical form, and no finer than thousandths.
      - when: "!variables.mayBeFraction && (self.endsWith('m') || self.endsWith('e-3'))"
        rules:
        - {rule: '!variables.isCount && !variables.isExtended', message: must be an integer}
