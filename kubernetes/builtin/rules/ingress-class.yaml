# An IngressClass.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: ingress-class}
spec:
  targets:
  - {group: networking.k8s.io, kind: IngressClass}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]

  fields:
    spec:
      rules:
      - rule: self.?controller == oldSelf.?controller
        fieldPath: .controller
        valueExpression: self.?controller.orValue('')
        message: field is immutable
    spec.controller: {required: true, maxLength: 250, use: core/domainPrefixedPath}
    spec.parameters:
      use: ingress/reference
      fields:
        scope: {default: Cluster, enum: [Cluster, Namespace]}
      groups:
      - when: self.scope == 'Namespace'
        rules:
        - rule: has(self.namespace)
          fieldPath: .namespace
          reason: Required
          message: "`parameters.scope` is set to 'Namespace'"
        fields:
          namespace: {format: dns1123Label}
      - when: self.scope == 'Cluster'
        fields:
          namespace: {forbidden: "`parameters.scope` is set to 'Cluster'"}
