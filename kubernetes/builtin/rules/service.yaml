# A Service. Whether its addresses and node ports are free and in range depends on the cluster.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: service}
spec:
  targets:
  - {kind: Service}
  relax: [required, enum, listKeys]
  during: [create, update]

  fields:
    spec: {use: defaults}

  groups:
  - during: [update]
    fields:
      spec: {use: service-updates/carriedOver}
    groups:
    - when: self.spec.type != 'LoadBalancer'
      fields:
        status.loadBalancer:
          set: {ingress: optional.none()}
  - description: The server settles the addresses first, and looks no further if they are wrong.
    use: service-addresses/addresses

  definitions:
    defaults:
      fields:
        type: {default: ClusterIP}
        sessionAffinity: {default: None}
        ports[*]:
          when: "self.?targetPort.orValue(0) in [dyn(0), dyn('')]"
          set: {targetPort: self.port}
      groups:
      - when: self.type in ['ClusterIP', 'LoadBalancer', 'NodePort']
        fields:
          internalTrafficPolicy: {default: Cluster}
      - when: self.type in ['LoadBalancer', 'NodePort'] || self.type == 'ClusterIP' && has(self.externalIPs)
        fields:
          externalTrafficPolicy: {default: Cluster}
      - when: self.type == 'LoadBalancer'
        fields:
          allocateLoadBalancerNodePorts: {default: true}
      - when: self.sessionAffinity == 'ClientIP'
        set:
          sessionAffinityConfig: |
            {'clientIP': {'timeoutSeconds': self.?sessionAffinityConfig.?clientIP.?timeoutSeconds.orValue(10800)}}
      - when: self.sessionAffinity == 'None' && has(self.sessionAffinityConfig)
        set: {sessionAffinityConfig: optional.none()}
      - description: The server checks it, but never gives it back.
        when: self.type == 'ExternalName' && self.?internalTrafficPolicy.orValue('') in ['Cluster', 'Local']
        set: {internalTrafficPolicy: optional.none()}

    checks:
      inputs: {}
      use: core/finalizers
      variables:
        spec: self.spec
        stored: oldSelf.?spec
        isHeadless: self.spec.?clusterIP.orValue('') == 'None' && size(self.spec.?clusterIPs.orValue([])) == 1
        isBalancer: self.spec.type == 'LoadBalancer'
      fields:
        metadata.generateName: {until: '1.33', during: [update], format: dns1035LabelPrefix}
        metadata.annotations: {use: annotations}
        spec:
          rules:
          - {rule: "has(self.ports) || variables.isHeadless || self.type == 'ExternalName'", fieldPath: .ports, reason: Required}
          fields:
            type: {enum: [ClusterIP, ExternalName, LoadBalancer, NodePort]}
            selector: {use: meta/labels}
            ports: {use: servicePorts}
            sessionAffinity: {enum: [ClientIP, None]}
            sessionAffinityConfig.clientIP.timeoutSeconds:
              rules:
              - rule: variables.spec.sessionAffinity != 'ClientIP' || self > 0 && self <= 86400
                message: must be greater than 0 and less than 86400
            internalTrafficPolicy: {enum: [Cluster, Local]}
            externalIPs[*]:
              use: [{ip/address: {kept: 'variables.stored.?externalIPs.orValue([])'}}, ip/addressWarnings, ip/formerAddressWarnings, ip/reachable]
            trafficDistribution:
              groups:
              - {featureGate: PreferSameTrafficDistribution, enum: [PreferClose, PreferSameZone, PreferSameNode]}
              - {featureGate: '!PreferSameTrafficDistribution', enum: [PreferClose]}
            externalTrafficPolicy: {use: externalTrafficPolicy}
            externalName:
              when: variables.spec.type != 'ExternalName'
              use: {ignored: {warning: spec.externalName is ignored when spec.type is not "ExternalName"}}
            allocateLoadBalancerNodePorts: {use: onlyForBalancers}
            loadBalancerClass: {use: onlyForBalancers, groups: [{when: variables.isBalancer, format: qualifiedName}]}
            loadBalancerIP: {use: [ip/addressWarnings, ip/formerAddressWarnings]}
            loadBalancerSourceRanges: {use: sourceRanges}
            healthCheckNodePort: {use: healthCheckNodePort}
          groups:
          - {when: variables.isHeadless, use: headless}
          - {when: self.type == 'ExternalName', use: externalName}
          - {during: [update], use: service-updates/changes}

    annotations:
      variables:
        annotations: self
      fields:
        "['service.kubernetes.io/topology-aware-hints']":
          reportAs: ^^^
          rules:
          - severity: Warning
            message: >-
              annotation service.kubernetes.io/topology-aware-hints is deprecated,
              please use service.kubernetes.io/topology-mode instead
        "['service.kubernetes.io/topology-mode']":
          rules:
          - rule: variables.annotations[?'service.kubernetes.io/topology-aware-hints'].orValue(self) == self
            message: must match annotations[service.kubernetes.io/topology-aware-hints] when both are specified
        "['service.beta.kubernetes.io/load-balancer-source-ranges']":
          when: '!has(variables.spec.loadBalancerSourceRanges)'
          use: onlyForBalancers
          groups:
          - ratchet: true
            rules:
            - forEach: "self.trim() == '' ? [] : self.split(',')"
              messageExpression: format.legacyCIDR().validate(item.trim())
              valueExpression: item.trim()
          - featureGate: StrictIPCIDRValidation
            ratchet: true
            rules:
            - forEach: self.split(',').map(range, range.trim()).filter(range, cidr.lenient(range).hasValue())
              messageExpression: format.strictCIDR().validate(item).orValue([]).filter(fault, !fault.contains('canonical'))
              valueExpression: item

    ports:
      description: Those of an Endpoints object too.
      fields:
        '[*].name': {format: dns1123Label}
        '[*].port': {minimum: 1, maximum: 65535}
        '[*].protocol': {default: TCP, enum: [SCTP, TCP, UDP]}
        '[*].appProtocol': {format: qualifiedName}
      groups:
      - when: size(self) > 1
        fields:
          '[*].name': {required: true}

    servicePorts:
      use: ports
      unique: name
      fields:
        '[*].targetPort': {format: portName, minimum: 1, maximum: 65535}
        '[*].nodePort':
          when: variables.spec.type == 'ClusterIP'
          forbidden: may not be used when `type` is 'ClusterIP'
      groups:
      - when: size(self) > 1
        variables:
          repeats: self.duplicateIndexesBy(port, [dyn(port.protocol), dyn(port.port)])
        rules:
        - forEach: variables.repeats
          fieldExpression: "'[%d]'.format([item])"
          valueExpression: "{'port': dyn(self[item].port), 'protocol': dyn(self[item].protocol)}"
          goType: core.v1.ServicePort
          reason: Duplicate
        - forEach: self.duplicateIndexesBy(port, [dyn(port.protocol), dyn(port.?nodePort.orValue(0))])
          rule: '!has(self[item].nodePort)'
          fieldExpression: "'[%d].nodePort'.format([item])"
          valueExpression: self[item].nodePort
          reason: Duplicate
        groups:
        - description: The cluster would give both the same node port.
          during: [create]
          rules:
          - forEach: variables.repeats
            rule: has(self[item].nodePort) || !variables.spec.?allocateLoadBalancerNodePorts.orValue(variables.spec.type == 'NodePort')
            fieldExpression: "'[%d].nodePort'.format([item])"
            reason: Duplicate

    externalTrafficPolicy:
      variables:
        isExternal: |
          variables.spec.type in ['LoadBalancer', 'NodePort'] || variables.spec.type == 'ClusterIP' && has(variables.spec.externalIPs)
      rules:
      - {rule: variables.isExternal, message: may only be set for externally-accessible services}
      groups:
      - {when: variables.isExternal, enum: [Cluster, Local]}

    healthCheckNodePort:
      variables:
        isUsed: variables.isBalancer && variables.spec.externalTrafficPolicy == 'Local'
      rules:
      - {rule: variables.isUsed, message: may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'}
      groups:
      - when: variables.isUsed
        minimum: 1
        maximum: 65535
        rules:
        - rule: variables.spec.?ports.orValue([]).all(port, port.?nodePort != optional.of(self))
          message: provided port is already allocated

    onlyForBalancers:
      rules:
      - {rule: variables.isBalancer, reason: Forbidden, message: may only be used when `type` is 'LoadBalancer'}

    sourceRanges:
      fields:
        '[*]': {use: [ip/cidrWarnings, ip/formerCIDRWarnings]}
      groups:
      - reportAs: ^LoadBalancerSourceRanges
        use: onlyForBalancers
        fields:
          '[*]':
            rules:
            - {messageExpression: format.legacyCIDR().validate(self.trim()), valueExpression: self.trim()}
            groups:
            - featureGate: StrictIPCIDRValidation
              when: '!(self in variables.stored.?loadBalancerSourceRanges.orValue([]))'
              use: {ip/unambiguous: {text: self.trim()}}

    headless:
      fields:
        clusterIPs[*]:
          rules:
          - rule: "!(variables.spec.type in ['LoadBalancer', 'NodePort'])"
            messageExpression: "\"may not be set to 'None' for %s services\".format([variables.spec.type])"
      groups:
      - since: '1.34'
        fields:
          externalIPs: {use: {ignored: {warning: spec.externalIPs is ignored for headless services}}}
          loadBalancerIP: {use: {ignored: {warning: spec.loadBalancerIP is ignored for headless services}}}
          sessionAffinity:
            when: self != 'None'
            use: {ignored: {warning: spec.SessionAffinity is ignored for headless services}}

    externalName:
      variables:
        name: self.?externalName.orValue('')
        # A final dot marks the name as complete.
        bare: "variables.name.endsWith('.') ? variables.name.substring(0, size(variables.name) - 1) : variables.name"
      rules:
      - {rule: variables.bare != '', fieldPath: .externalName, reason: Required}
      fields:
        clusterIPs, ipFamilies, ipFamilyPolicy: {forbidden: may not be set for ExternalName services}
        externalIPs: {use: {ignored: {warning: spec.externalIPs is ignored when spec.type is "ExternalName"}}}
        externalName:
          when: variables.bare != ''
          rules:
          - {messageExpression: format.dns1123Subdomain().validate(variables.bare), valueExpression: variables.bare}

    ignored:
      parameters: {warning: null}
      reportAs: ^^
      rules:
      - {severity: Warning, messageExpression: variables.warning}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: service-names}
spec:
  featureGate: '!RelaxedServiceNameValidation'
  nameFormat: dns1035Label
  targets:
  - {kind: Service}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: later-service-names}
spec:
  featureGate: RelaxedServiceNameValidation
  nameFormat: dns1123Label
  targets:
  - {kind: Service}
