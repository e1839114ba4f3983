apiVersion: kcel/v1
kind: RuleSet
metadata: {name: role}
spec:
  targets:
  - {group: rbac.authorization.k8s.io, kind: Role}
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  fields:
    rules[*]: {use: rule}
    rules[*].nonResourceURLs:
      rules:
      - {valueExpression: self, message: namespaced rules cannot apply to non-resource URLs}

  definitions:
    rule:
      inputs: {}
      fields:
        verbs: {required: verbs must contain at least one value}
      groups:
      - when: '!has(self.nonResourceURLs)'
        fields:
          apiGroups: {required: resource rules must supply at least one api group}
          resources: {required: resource rules must supply at least one resource}
      - variables:
          rule: self
        fields:
          nonResourceURLs:
            rules:
            - rule: '!has(variables.rule.apiGroups) && !has(variables.rule.resources) && !has(variables.rule.resourceNames)'
              valueExpression: self
              message: rules cannot apply to both regular resources and non-resource URLs
