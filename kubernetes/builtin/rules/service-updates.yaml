# What an update of a Service keeps, drops and may change. The stored one may be a manifest, which
# lacks what the cluster chose: any value then passes that the cluster might have chosen.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: service-updates}
spec:
  definitions:
    carriedOver:
      variables:
        old: oldSelf.value()
        oldIPs: oldSelf.?clusterIPs.orValue([])
        oldNodePorts: oldSelf.?ports.orValue([]).map(port, has(port.nodePort), port.nodePort)
        nodePorts: self.?ports.orValue([]).map(port, has(port.nodePort), port.nodePort)
        hadNodePorts: variables.old.type in ['LoadBalancer', 'NodePort']
        hadHealthCheck: variables.old.type == 'LoadBalancer' && variables.old.externalTrafficPolicy == 'Local'
        hasHealthCheck: self.type == 'LoadBalancer' && self.externalTrafficPolicy == 'Local'
      groups:
      # What was allocated stays unless the update says otherwise.
      - when: "!('ExternalName' in [variables.old.type, self.type])"
        set:
          clusterIP: self.?clusterIP.or(oldSelf.?clusterIP)
          clusterIPs: self.?clusterIPs.or(oldSelf.?clusterIPs)
      - when: self.?clusterIP != oldSelf.?clusterIP && self.?clusterIPs.orValue([]) == variables.oldIPs
        set:
          clusterIPs: self.?clusterIP.optMap(ip, [ip])
      - when: variables.hadNodePorts && self.type in ['LoadBalancer', 'NodePort']
        variables:
          free: variables.old.?ports.orValue([]).filter(port, has(port.nodePort) && !(port.nodePort in variables.nodePorts))
          names: variables.free.map(port, port.?name.orValue(''))
        fields:
          ports[*]:
            when: '!has(self.nodePort)'
            variables:
              index: variables.names.indexOf(self.?name.orValue(''))
            set:
              nodePort: variables.free[?variables.index].?nodePort
      - when: variables.hadHealthCheck && variables.hasHealthCheck
        set:
          healthCheckNodePort: self.?healthCheckNodePort.or(oldSelf.?healthCheckNodePort)

      # What no longer applies goes, unless the update changes it too.
      - when: self.type != 'ExternalName' && self.?ipFamilyPolicy.or(oldSelf.?ipFamilyPolicy).orValue('') == 'SingleStack'
        groups:
        - when: has(self.clusterIPs) && self.clusterIPs == variables.oldIPs
          set: {clusterIPs: '[self.clusterIPs[0]]'}
        - when: has(self.ipFamilies) && self.?ipFamilies == oldSelf.?ipFamilies
          set: {ipFamilies: '[self.ipFamilies[0]]'}
      - when: self.type == 'ExternalName' && variables.old.type != 'ExternalName'
        groups:
        - when: self.?clusterIP == oldSelf.?clusterIP && self.?clusterIPs.orValue(variables.oldIPs) == variables.oldIPs
          set: {clusterIP: optional.none(), clusterIPs: optional.none()}
        - when: self.?ipFamilies == oldSelf.?ipFamilies
          set: {ipFamilies: optional.none()}
        - when: self.?ipFamilyPolicy == oldSelf.?ipFamilyPolicy
          set: {ipFamilyPolicy: optional.none()}
      - when: |
          variables.hadNodePorts && !(self.type in ['LoadBalancer', 'NodePort']) &&
          sets.difference(variables.nodePorts, variables.oldNodePorts) == []
        fields:
          ports[*]:
            set: {nodePort: optional.none()}
      - when: variables.hadHealthCheck && !variables.hasHealthCheck && self.?healthCheckNodePort == oldSelf.?healthCheckNodePort
        set: {healthCheckNodePort: optional.none()}
      - when: variables.old.type == 'LoadBalancer' && self.type != 'LoadBalancer'
        groups:
        - when: self.?allocateLoadBalancerNodePorts == oldSelf.?allocateLoadBalancerNodePorts
          set: {allocateLoadBalancerNodePorts: optional.none()}
        - when: self.?loadBalancerClass == oldSelf.?loadBalancerClass
          set: {loadBalancerClass: optional.none()}
      - when: |
          self.?externalTrafficPolicy == oldSelf.?externalTrafficPolicy && variables.old.type != 'ExternalName' &&
          !(self.type in ['LoadBalancer', 'NodePort'] || self.type == 'ClusterIP' && has(self.externalIPs))
        set: {externalTrafficPolicy: optional.none()}

    changes:
      groups:
      - when: "!('ExternalName' in [oldSelf.value().type, self.type])"
        variables:
          oldIPs: oldSelf.?clusterIPs.orValue([])
          oldFamilies: oldSelf.?ipFamilies.orValue([])
        fields:
          clusterIPs:
            rules:
            - forEach: lists.range(size(self))
              rule: |
                variables.oldIPs == [] ? self[item] != 'None' :
                item > 0 && size(self) != size(variables.oldIPs) || self[item] == variables.oldIPs[item]
              fieldExpression: "'[%d]'.format([item])"
              valueExpression: self
              message: may not change once set
          ipFamilies:
            when: "!variables.isHeadless && variables.oldIPs != ['None']"
            rules:
            - rule: variables.oldFamilies[?0].orValue(self[0]) == self[0]
              fieldExpression: "'[0]'"
              valueExpression: variables.spec.?clusterIPs.orValue([])
              message: may not change once set
      - when: variables.isBalancer && oldSelf.value().type == 'LoadBalancer'
        fields:
          loadBalancerClass: {immutable: {message: may not change once set}}
        groups:
        - when: self.externalTrafficPolicy == 'Local' && oldSelf.?healthCheckNodePort.hasValue()
          fields:
            healthCheckNodePort: {immutable: {reason: Forbidden}}
