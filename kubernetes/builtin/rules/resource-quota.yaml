# A ResourceQuota.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: resource-quota}
spec:
  targets:
  - {kind: ResourceQuota}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers

  fields:
    spec:
      groups:
      - {until: '1.32', use: {spec: {newer: []}}}
      - {since: '1.33', use: {spec: {newer: [VolumeAttributesClass]}}}

  definitions:
    spec:
      parameters: {newer: null}
      variables:
        scopes: self.?scopes
        standard: |
          ['BestEffort', 'CrossNamespacePodAffinity', 'NotBestEffort', 'NotTerminating', 'PriorityClass',
           'Terminating'] + variables.newer.map(scope, string(scope))
        opposites: "[['BestEffort', 'NotBestEffort'], ['Terminating', 'NotTerminating']]"
        # Any scope may count a resource that is not a standard one.
        counted: |
          self.?hard.orValue({}).filter(name, name.matches(
            r'^((requests\.|limits\.)?(cpu|memory|ephemeral-storage)|(requests\.)?hugepages-(?s:.*)|requests\.storage|' +
            r'configmaps|persistentvolumeclaims|pods|replicationcontrollers|resourcequotas|secrets|services(\.loadbalancers|\.nodeports)?)$'))
        unfit: |
          variables.standard.filter(scope, !sets.contains(
            scope == 'BestEffort' ? ['pods'] :
            scope == 'VolumeAttributesClass' ? ['persistentvolumeclaims', 'requests.storage'] :
            ['pods', 'cpu', 'limits.cpu', 'requests.cpu', 'memory', 'limits.memory', 'requests.memory'],
            variables.counted))
      rules:
      - rule: sets.equivalent(self.?scopes.orValue([]), oldSelf.?scopes.orValue([]))
        fieldPath: .scopes
        valueExpression: 'has(self.scopes) ? dyn(self.scopes) : null'
        message: field is immutable
      fields:
        hard[*]:
          key: name
          use: {resource-names/name: {name: variables.name, user: "'quota'", isAmount: true}}
          rules:
          - {rule: "!self.startsWith('-')", message: must be greater than or equal to 0}
        scopes:
          rules:
          - {rule: 'sets.contains(variables.standard, self)', valueExpression: self, message: unsupported scope}
          - {rule: '!sets.intersects(variables.unfit, self)', valueExpression: self, message: unsupported scope applied to resource}
          - {rule: '!variables.opposites.exists(pair, sets.contains(self, pair))', valueExpression: self, message: conflicting scopes}
        scopeSelector.matchExpressions: {use: requirements}

    requirements:
      variables:
        selected: self.map(requirement, requirement.scopeName)
      rules:
      - rule: '!sets.intersects(variables.unfit, variables.selected)'
        valueExpression: "{'matchExpressions': self}"
        goType: core.v1.ScopeSelector
        message: unsupported scope applied to resource
      - rule: '!variables.opposites.exists(pair, sets.contains(variables.selected, pair))'
        valueExpression: 'variables.scopes.hasValue() ? dyn(variables.scopes.value()) : null'
        message: conflicting scopes
      fields:
        '[*]':
          reportAs: ^
          rules:
          - {rule: self.scopeName in variables.standard, fieldPath: .scopeName, message: unsupported scope}
          - rule: "self.operator in ['In', 'NotIn', 'Exists', 'DoesNotExist']"
            fieldPath: .operator
            message: not a valid selector operator
          - rule: |
              self.operator == 'Exists' || self.scopeName in ['PriorityClass', 'VolumeAttributesClass'] ||
              !(self.scopeName in variables.standard)
            fieldPath: .operator
            message: >-
              must be 'Exists' when scope is any of ResourceQuotaScopeTerminating, ResourceQuotaScopeNotTerminating,
              ResourceQuotaScopeBestEffort, ResourceQuotaScopeNotBestEffort or ResourceQuotaScopeCrossNamespacePodAffinity
          - rule: "has(self.values) || !(self.operator in ['In', 'NotIn'])"
            fieldPath: .values
            reason: Required
            message: must be at least one value when `operator` is 'In' or 'NotIn' for scope selector
          - rule: "!has(self.values) || !(self.operator in ['Exists', 'DoesNotExist'])"
            fieldPath: .values
            valueExpression: self.values
            message: must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector
