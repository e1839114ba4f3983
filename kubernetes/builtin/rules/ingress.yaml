# An Ingress.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: ingress}
spec:
  targets:
  - {group: networking.k8s.io, kind: Ingress}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]

  variables:
    className: self.spec.?ingressClassName

  fields:
    metadata.annotations['kubernetes.io/ingress.class']:
      during: [create]
      groups:
      - when: variables.className.hasValue()
        reportAs: ^^^annotations.kubernetes.io/ingress.class
        rules:
        - {rule: self == variables.className.value(), message: must match `ingressClassName` when both are specified}
      - when: '!variables.className.hasValue()'
        reportAs: ^^^
        rules:
        - severity: Warning
          message: annotation "kubernetes.io/ingress.class" is deprecated, please use 'spec.ingressClassName' instead

    spec:
      variables:
        # A stored Ingress with one such name may have any.
        checksSecretNames: |
          oldSelf.?tls.orValue([]).all(tls, !has(tls.secretName) || !format.dns1123Subdomain().validate(tls.secretName).hasValue())
        # The paths of a wildcard host were once not checked.
        spared: oldSelf.?rules.orValue([]).filter(rule, rule.?host.orValue('').contains('*'))
      rules:
      - rule: has(self.defaultBackend) || size(self.?rules.orValue([])) > 0
        valueExpression: 'has(self.rules) ? dyn(self.rules) : null'
        message: either `defaultBackend` or `rules` must be specified
      fields:
        ingressClassName: {format: dns1123Subdomain}
        defaultBackend: {use: backend}
        tls[*].hosts[*]: {use: host}
        tls[*].secretName: {when: variables.checksSecretNames, format: dns1123Subdomain}
        rules[*].host:
          use: host
          rules:
          - {rule: '!ip.lenient(self).hasValue()', message: 'must be a DNS name, not an IP address'}
        rules[*]:
          when: '!(self in variables.spared)'
          fields:
            http.paths: {required: true}
            http.paths[*]: {use: path}

  definitions:
    host:
      inputs: {}
      rules:
      - messageExpression: "(self.contains('*') ? format.wildcardDns1123Subdomain() : format.dns1123Subdomain()).validate(self)"

    path:
      rules:
      - {rule: has(self.pathType), fieldPath: .pathType, reason: Required, message: pathType must be specified}
      groups:
      - when: has(self.pathType)
        fields:
          pathType: {enum: [Exact, ImplementationSpecific, Prefix]}
          backend: {use: backend}
        rules:
        - rule: |
            has(self.path) ? self.path.startsWith('/') || !(self.pathType in ['Exact', 'ImplementationSpecific', 'Prefix']) :
            !(self.pathType in ['Exact', 'Prefix'])
          fieldPath: .path
          valueExpression: self.?path.orValue('')
          message: must be an absolute path
      - when: self.?pathType.orValue('') in ['Exact', 'Prefix']
        fields:
          path:
            rules:
            - messageExpression: |
                ['//', '/./', '/../', '%2f', '%2F'].map(part, self.contains(part), "must not contain '" + part + "'") +
                ['/..', '/.'].map(end, self.endsWith(end), "cannot end with '" + end + "'")

    backend:
      inputs: {}
      rules:
      - rule: has(self.resource) != has(self.service)
        valueExpression: "''"
        messageExpression: |
          has(self.service) ? 'cannot set both resource and service backends' : 'resource or service backend is required'
      groups:
      - when: '!has(self.service)'
        fields:
          resource: {use: reference}
      - when: '!has(self.resource)'
        fields:
          service: {use: service}

    service:
      fields:
        name:
          required: true
          groups:
          - {featureGate: '!RelaxedServiceNameValidation', format: dns1035Label}
          - {featureGate: RelaxedServiceNameValidation, format: dns1123Label}
        port:
          variables:
            hasBoth: has(self.name) && has(self.number)
          groups:
          - reportAs: ^^
            rules:
            - {rule: has(self.name) || has(self.number), reason: Required, message: port name or number is required}
            - {rule: '!variables.hasBoth', valueExpression: "''", message: cannot set both port name & port number}
          - when: '!variables.hasBoth'
            fields:
              name: {format: portName}
              number: {minimum: 1, maximum: 65535}

    reference:
      fields:
        apiGroup: {format: dns1123Subdomain}
        kind, name:
          groups:
          - {since: '1.34', required: true}
          - {when: self != '', format: pathSegmentName}
      groups:
      - until: '1.33'
        fields:
          kind: {required: kind is required}
          name: {required: name is required}
