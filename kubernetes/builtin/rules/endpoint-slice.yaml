# An EndpointSlice.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: endpoint-slice}
spec:
  targets:
  - {group: discovery.k8s.io, kind: EndpointSlice}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]

  variables:
    addressType: self.addressType
    isManaged: |
      self.metadata.?labels[?'endpointslice.kubernetes.io/managed-by'].orValue('') in
      ['endpointslice-controller.k8s.io', 'endpointslicemirroring-controller.k8s.io']

  groups:
  - {when: 'self.?endpoints == optional.of([])', set: {endpoints: optional.none()}}
  - {when: 'self.?ports == optional.of([])', set: {ports: optional.none()}}

  fields:
    addressType:
      immutable: true
      groups:
      - {required: true, enum: [FQDN, IPv4, IPv6]}
      - during: [create]
        reportAs: ^spec.addressType
        rules:
        - {rule: self != 'FQDN', severity: Warning, message: FQDN endpoints are deprecated}

    endpoints:
      maxItems: 1000
      fields:
        '[*].addresses[*]': {when: '!variables.isManaged', use: ip/addressWarnings}
      groups:
      - when: size(self) <= 1000
        groups:
        - {until: '1.32', fields: {'[*]': {use: endpoint}}}
        - {since: '1.33', ratchet: true, fields: {'[*]': {use: endpoint}}}

    ports:
      maxItems: 20000
      fields:
        '[*].name': {default: ''}
        '[*].protocol': {default: TCP}
      groups:
      - when: size(self) <= 20000
        unique: name
        fields:
          '[*].name': {when: self != '', format: dns1123Label}
          '[*].protocol': {enum: [SCTP, TCP, UDP]}
          '[*].appProtocol': {format: qualifiedName}

  definitions:
    endpoint:
      fields:
        addresses: {required: must contain at least 1 address, maxItems: 100}
        addresses[*]:
          groups:
          - {when: variables.addressType == 'FQDN', use: domainName}
          - {until: '1.32', when: "variables.addressType in ['IPv4', 'IPv6']", use: formerAddress}
          - {since: '1.33', when: variables.addressType == 'IPv4', use: [ip/address, address]}
          - since: '1.33'
            when: variables.addressType == 'IPv6'
            format: strictIP
            groups:
            - {when: '!format.strictIP().validate(self).hasValue()', use: address}
        hostname: {format: dns1123Label}
        nodeName: {format: dns1123Subdomain}
        hints.forZones: {use: {hints: {nameFormat: format.labelValue()}}}
        hints.forNodes: {droppedWithout: PreferSameTrafficDistribution}
        hints:
          when: size(self.?forZones.orValue([])) <= 8
          fields:
            forNodes: {use: {hints: {nameFormat: format.dns1123Subdomain()}}}
      groups:
      - when: has(self.deprecatedTopology)
        set: {deprecatedTopology: optional.none()}

    address:
      use: ip/reachable
      rules:
      - rule: ip.lenient(self).optMap(address, 'IPv' + string(address.family()) == variables.addressType).orValue(true)
        reportAs: ^
        messageExpression: "'must be an %s address'.format([variables.addressType])"

    formerAddress:
      use: ip/reachable
      rules:
      - {rule: ip.lenient(self).hasValue(), message: must be a valid IP address}
      - rule: ip.lenient(self).optMap(address, 'IPv' + string(address.family())) == optional.of(variables.addressType)
        messageExpression: "'must be a valid %s address'.format([variables.addressType])"

    domainName:
      required: true
      variables:
        name: "self.endsWith('.') ? self.substring(0, size(self) - 1) : self"
        labels: variables.name.split('.')
        isSubdomain: '!format.dns1123Subdomain().validate(variables.name).hasValue()'
        tooLong: variables.labels.filter(label, size(label) > 63)
      rules:
      - {messageExpression: format.dns1123Subdomain().validate(variables.name), valueExpression: variables.name}
      - rule: '!variables.isSubdomain || size(variables.labels) > 1'
        valueExpression: variables.name
        message: should be a domain with at least two segments separated by dots
      - rule: '!variables.isSubdomain || size(variables.labels) == 1 || variables.tooLong == []'
        valueExpression: variables.tooLong[0]
        message: must be no more than 63 characters

    hints:
      inputs: {nameFormat: null}
      maxItems: 8
      groups:
      - when: size(self) <= 8
        unique: name
        fields:
          '[*].name':
            rules:
            - messageExpression: variables.nameFormat.validate(self)
