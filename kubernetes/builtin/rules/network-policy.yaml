# A NetworkPolicy.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: network-policy}
spec:
  targets:
  - {group: networking.k8s.io, kind: NetworkPolicy}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]

  fields:
    spec:
      variables:
        # A stored policy whose own selector has an invalid value may have any.
        checksValues: |
          oldSelf.?podSelector.?matchExpressions.orValue([]).all(requirement,
            requirement.?values.orValue([]).all(value, !format.labelValue().validate(value).hasValue()))
      computedDefaults:
        policyTypes: "has(self.egress) ? ['Ingress', 'Egress'] : ['Ingress']"
      fields:
        podSelector: {use: selector}
        ingress[*].ports[*], egress[*].ports[*]: {use: port}
        ingress[*].from[*], egress[*].to[*]: {use: {peer: {checksValues: variables.checksValues}}}
        policyTypes:
          rules:
          - {rule: size(self) <= 2, valueExpression: self, message: may not specify more than two policyTypes}
          groups:
          - when: size(self) <= 2
            fields:
              '[*]': {enum: [Ingress, Egress]}

  definitions:
    selector:
      use: {meta/labelSelector: {checksValues: variables.checksValues}}

    port:
      inputs: {}
      variables:
        port: self.?port
      fields:
        protocol: {default: TCP, enum: [TCP, UDP, SCTP]}
        port: {format: portName, minimum: 1, maximum: 65535}
        endPort:
          variables:
            isRange: variables.port.hasValue() && type(variables.port.value()) == int
          rules:
          - rule: variables.isRange
            messageExpression: "'may not be specified when `port` is ' + (variables.port.hasValue() ? 'non-numeric' : 'not specified')"
          groups:
          - when: variables.isRange
            minimum: 1
            maximum: 65535
            rules:
            - {rule: self >= variables.port.value(), valueExpression: variables.port.value(), message: must be greater than or equal to `port`}

    peer:
      inputs: {checksValues: null}
      variables:
        selects: has(self.podSelector) || has(self.namespaceSelector)
      rules:
      - {rule: variables.selects || has(self.ipBlock), reason: Required, message: must specify a peer}
      - {rule: '!variables.selects || !has(self.ipBlock)', reason: Forbidden, message: may not specify both ipBlock and another peer}
      fields:
        podSelector, namespaceSelector: {use: selector}
        ipBlock: {use: ipBlock}

    ipBlock:
      variables:
        whole: cidr.lenient(self.cidr)
        # As it is written, even for IPv4 inside IPv6.
        length: int(self.cidr.split('/')[1])
      fields:
        cidr: {required: true, use: ip/range}
        except[*]:
          when: variables.whole.hasValue()
          use: ip/range
          rules:
          - rule: |
              cidr.lenient(self).optMap(part, variables.whole.value().containsIP(part.masked().ip()) &&
                int(self.split('/')[1]) > variables.length).orValue(true)
            message: must be a strict subset of `cidr`
