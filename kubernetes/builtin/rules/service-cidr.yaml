# A ServiceCIDR.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: service-cidr}
spec:
  targets:
  - {group: networking.k8s.io, kind: ServiceCIDR}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers

  fields:
    spec:
      variables:
        ranges: self.?cidrs.orValue([])
        stored: oldSelf.?cidrs.orValue([])
        becomesDualStack: size(variables.stored) == 1 && size(variables.ranges) == 2
      groups:
      - when: '!oldSelf.hasValue() || variables.becomesDualStack'
        fields:
          cidrs: {required: at least one CIDR required, use: ranges}
      - during: [update]
        variables:
          linesUp: variables.becomesDualStack || size(variables.stored) == size(variables.ranges)
        rules:
        - rule: variables.linesUp
          fieldPath: .cidrs
          valueExpression: 'has(self.cidrs) ? dyn(self.cidrs) : null'
          message: field is immutable
        fields:
          cidrs[*]:
            key: index
            rules:
            - {rule: '!variables.linesUp || variables.stored[?variables.index].orValue(self) == self', message: field is immutable}

  definitions:
    ranges:
      rules:
      - {rule: size(self) <= 2, valueExpression: "{'CIDRs': self}", message: may only hold up to 2 values}
      groups:
      - when: size(self) <= 2
        rules:
        - rule: self.map(text, cidr.lenient(text).optMap(range, range.ip().family())).unwrapOpt().isUnique()
          valueExpression: self
          message: may specify no more than one IP for each IP family, i.e 192.168.0.0/24 and 2001:db8::/64
        fields:
          '[*]': {format: strictCIDR}
