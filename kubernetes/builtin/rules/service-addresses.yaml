# A Service's cluster IPs and their families. What a cluster would choose is left absent.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: service-addresses}
spec:
  definitions:
    addresses:
      fields:
        spec:
          groups:
          - when: has(self.clusterIP) && !has(self.clusterIPs) && !oldSelf.hasValue()
            set: {clusterIPs: '[self.clusterIP]'}
          - when: self.type != 'ExternalName' && !has(self.ipFamilyPolicy)
            set:
              ipFamilyPolicy: |
                oldSelf.?ipFamilyPolicy.orValue(
                  self.?clusterIP.orValue('') == 'None' && !has(self.selector) ? 'RequireDualStack' : 'SingleStack')
      groups:
      - variables:
          isPlain: |
            self.spec.type == 'ExternalName' ||
            !has(self.spec.clusterIPs) && !has(self.spec.ipFamilies) && self.spec.ipFamilyPolicy == 'SingleStack'
        groups:
        - {when: variables.isPlain, use: service-node-ports/allocated}
        - {when: '!variables.isPlain', use: given}

    given:
      variables:
        policy: self.spec.ipFamilyPolicy
        ips: self.spec.?clusterIPs.orValue([])
        families: self.spec.?ipFamilies.orValue([])
        storedIPs: oldSelf.?spec.?clusterIPs.orValue([])
        isNone: variables.ips == ['None']
        # The family of each address, or '' if it is none.
        found: |
          variables.isNone ? [] :
          variables.ips.map(text, ip.lenient(text).optMap(address, 'IPv' + string(address.family())).orValue(''))
        isWellFormed: |
          variables.ips[?0] == self.spec.?clusterIP && variables.policy in ['PreferDualStack', 'RequireDualStack', 'SingleStack'] &&
          [variables.families, variables.found].all(list, list.isUnique() && sets.contains(['IPv4', 'IPv6'], list)) &&
          variables.found.all(index, family, variables.families[?index].orValue(family) == family)
        policyFaults: |
          {
            'cluster IP': [size(variables.ips), size(oldSelf.?spec.?clusterIPs.orValue([]))],
            'IP family': [size(variables.families), size(oldSelf.?spec.?ipFamilies.orValue([]))]
          }.transformList(what, sizes,
            variables.policy == 'SingleStack' ? sizes[0] == 2 : sizes[0] == 1 && sizes[1] == 2,
            variables.policy == 'SingleStack' ?
              "must be 'RequireDualStack' or 'PreferDualStack' when multiple %s are specified".format([
                what == 'IP family' ? 'IP families' : 'cluster IPs']) :
              "must be 'SingleStack' to release the secondary " + what)
      groups:
      - when: '!variables.isWellFormed'
        fields:
          spec: {use: forms}
      - when: variables.isWellFormed
        fields:
          spec.clusterIPs[*]: {featureGate: StrictIPCIDRValidation, when: self != 'None', use: {ip/address: {kept: variables.storedIPs}}}
          spec.ipFamilyPolicy:
            rules:
            - messageExpression: variables.policyFaults
      - when: variables.isWellFormed && variables.policyFaults == []
        use: service-node-ports/allocated
        fields:
          spec.clusterIPs[*]: {use: [ip/addressWarnings, ip/formerAddressWarnings]}
          spec:
            groups:
            - when: size(variables.found) > size(variables.families)
              set: {ipFamilies: variables.found}
            - description: The cluster chooses again as it did before.
              when: variables.isNone && variables.families == [] && oldSelf.?ipFamilyPolicy == self.?ipFamilyPolicy
              set:
                ipFamilies: oldSelf.?ipFamilies
            - description: With neither an address nor a selector, it may have both families on any cluster.
              when: variables.isNone && !has(self.selector) && size(variables.families) == 1 && variables.policy != 'SingleStack'
              set:
                ipFamilies: sets.union(variables.families, ['IPv4', 'IPv6'])

    forms:
      variables:
        first: self.?clusterIP.orValue('')
      fields:
        ipFamilyPolicy: {enum: [PreferDualStack, RequireDualStack, SingleStack]}
        ipFamilies: {unique: true}
        ipFamilies[*]: {enum: [IPv4, IPv6]}
        clusterIPs:
          rules:
          - {rule: variables.first != '', valueExpression: self, message: must be empty when `clusterIP` is not specified}
          - {rule: "variables.first in ['', self[0]]", valueExpression: self, message: first value must match `clusterIP`}
          - {rule: "self[0] != 'None' || size(self) == 1", valueExpression: self, message: "'None' must be the first and only value"}
          - {rule: size(self) <= 2, valueExpression: self, message: may only hold up to 2 values}
          fields:
            '[*]': {key: index, when: variables.index > 0 || self != 'None', use: {ip/address: {kept: variables.storedIPs}}}
          groups:
          - when: "!variables.isNone && !('' in variables.found)"
            rules:
            - rule: "size(self) == 1 || sets.contains(variables.found, ['IPv4', 'IPv6'])"
              valueExpression: self
              message: may specify no more than one IP for each IP family
            fields:
              '[*]':
                key: index
                variables:
                  wanted: variables.families[?variables.index].orValue('')
                rules:
                - rule: "!(variables.wanted in ['IPv4', 'IPv6']) || variables.wanted == variables.found[variables.index]"
                  messageExpression: |
                    'expected an %s value as indicated by `ipFamilies[%d]`'.format([variables.wanted, variables.index])
