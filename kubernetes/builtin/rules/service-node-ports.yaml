# What allocating a Service's node ports does on any cluster. An error here ends the checks.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: service-node-ports}
spec:
  definitions:
    allocated:
      inputs: {}
      variables:
        mayClash: |
          self.spec.type in ['LoadBalancer', 'NodePort'] && !oldSelf.hasValue() &&
          size(self.spec.?ports.orValue([])) > 1 && self.spec.ports.exists(port, has(port.nodePort))
      groups:
      - {when: '!variables.mayClash', use: service/checks}
      - {when: variables.mayClash, use: [shared, clashes]}

    shared:
      description: Ports of one number, such as 53 for TCP and for UDP, share a node port.
      when: self.spec.?allocateLoadBalancerNodePorts.orValue(true) && !self.spec.ports.isUniqueBy(port, port.port)
      variables:
        asking: self.spec.ports.filter(port, has(port.nodePort))
        numbers: variables.asking.map(port, port.port)
      fields:
        spec.ports[*]:
          when: '!has(self.nodePort)'
          set:
            nodePort: variables.asking[?variables.numbers.indexOf(self.port)].?nodePort

    clashes:
      variables:
        ports: self.spec.ports
        numbers: 'variables.ports.map(port, has(port.nodePort) ? port.port : -1)'
        # A port's own repeat of its number's node port is no second request.
        requests: |
          variables.ports.transformList(index, port, has(port.nodePort) && (
            variables.numbers.indexOf(port.port) == index ||
            variables.ports[variables.numbers.indexOf(port.port)].?nodePort != port.?nodePort), index)
        repeat: |
          variables.ports.map(port, has(port.nodePort), port.nodePort).isUnique() ? optional.none() :
          variables.requests.duplicateIndexesBy(index, variables.ports[index].nodePort)[?0].optMap(at, variables.requests[at])
      groups:
      - {when: '!variables.repeat.hasValue()', use: service/checks}
      - when: variables.repeat.hasValue()
        rules:
        - fieldExpression: "'spec.ports[%d].nodePort'.format([variables.repeat.value()])"
          valueExpression: variables.ports[variables.repeat.value()].nodePort
          message: provided port is already allocated
