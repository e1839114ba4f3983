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
  use: core/finalizers

  fields:
    spec:
      rules:
      - rule: self.?controller == oldSelf.?controller
        fieldPath: .controller
        valueExpression: self.?controller.orValue('')
        message: field is immutable
    spec.controller: {required: true, maxLength: 250, use: domainPrefixedPath}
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

  definitions:
    domainPrefixedPath:
      variables:
        parts: self.split('/', 2)
        hasBoth: size(variables.parts) == 2 && !('' in variables.parts)
      rules:
      - {rule: variables.hasBoth, message: must be a domain-prefixed path (such as "acme.io/foo")}
      groups:
      - when: variables.hasBoth
        rules:
        - messageExpression: format.dns1123Subdomain().validate(variables.parts[0])
          valueExpression: variables.parts[0]
        - rule: variables.parts[1].matches("^[A-Za-z0-9/\\-._~%!$&'()*+,;=:]+$")
          valueExpression: variables.parts[1]
          message: Invalid path (regex used for validation is '[A-Za-z0-9/\-._~%!$&'()*+,;=:]+')
