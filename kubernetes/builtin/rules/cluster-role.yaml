apiVersion: kcel/v1
kind: RuleSet
metadata: {name: cluster-role}
spec:
  targets:
  - {group: rbac.authorization.k8s.io, kind: ClusterRole}
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  fields:
    rules[*]: {use: role/rule}
    aggregationRule.clusterRoleSelectors: {required: at least one clusterRoleSelector required if aggregationRule is non-nil}
    aggregationRule.clusterRoleSelectors[*]: {use: meta/labelSelector}
  groups:
  - fields:
      aggregationRule:
        passed: {valid: clusterRoleSelectors}
        rules:
        - forEach: sets.difference(lists.range(size(self.?clusterRoleSelectors.orValue([]))), variables.valid)
          fieldExpression: "'clusterRoleSelectors[%d]'.format([item])"
          valueExpression: 'null'
          message: invalid label selector.
