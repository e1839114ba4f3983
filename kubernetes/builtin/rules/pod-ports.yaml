# The ports of a Pod's containers.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-ports}
spec:
  definitions:
    number: {minimum: 1, maximum: 65535}

    ports:
      fields:
        '[*]':
          fields:
            name: {format: portName}
            hostPort: {use: number}
            protocol: {enum: [SCTP, TCP, UDP]}
      groups:
      - when: |
          self.exists(port, port.containerPort < 1 || port.containerPort > 65535) ||
          size(self) > 1 && !self.map(port, has(port.name), port.name).isUnique()
        use: faultyPorts

    faultyPorts:
      rules:
      - forEach: |
          self.duplicateIndexesBy(port, has(port.name) ? port.name : '')
            .filter(i, has(self[i].name) && !format.portName().validate(self[i].name).hasValue())
        fieldExpression: "'[%d].name'.format([item])"
        valueExpression: self[item].name
        reason: Duplicate
      fields:
        '[*].containerPort':
          rules:
          - {rule: self != 0, reason: Required}
          - {rule: self >= 0 && self <= 65535, message: 'must be between 1 and 65535, inclusive'}

    hostPorts:
      description: For a Pod's spec.
      fields:
        containers:
          when: self.exists(container, has(container.ports) && container.ports.exists(port, has(port.hostPort)))
          variables:
            together: self
            # The place and the address of each host port.
            bound: &bound |
              variables.together.transformList(c, container, container.?ports.orValue([]).transformList(p, port, has(port.hostPort),
                ['%d/%d'.format([c, p]), '%s/%s/%d'.format([port.protocol, port.?hostIP.orValue(''), port.hostPort])])).flatten()
            taken: &taken |
              variables.bound.duplicateIndexesBy(one, one[1]).transformMapEntry(n, i, {variables.bound[i][0]: variables.bound[i][1]})
          fields:
            '[*]': {key: c, use: distinct}
            '[*].ports[*]':
              variables:
                containerPort: self.containerPort
              fields:
                # A template may leave it to the Pod's default.
                hostPort:
                  rules:
                  - rule: '!has(variables.spec.hostNetwork) || self == variables.containerPort'
                    message: must match `containerPort` when `hostNetwork` is true
        # They run one at a time. The server checks each in a list of its own, and so calls it the first.
        initContainers[*]:
          reportAs: ^[0]
          variables: {together: '[self]', c: '0', bound: *bound, taken: *taken}
          use: distinct

    distinct:
      description: For the container at the index `c` of those that run together.
      fields:
        ports[*]:
          key: p
          variables:
            address: variables.taken[?'%d/%d'.format([variables.c, variables.p])]
          fields:
            hostPort:
              rules:
              - {rule: '!variables.address.hasValue()', reason: Duplicate, valueExpression: variables.address.value()}

    warnings:
      description: For a Pod's spec.
      variables:
        ports: |
          (has(self.initContainers) ? self.initContainers + self.?containers.orValue([]) : self.?containers.orValue([]))
            .map(container, has(container.ports), container.ports).flatten()
      fields:
        containers[*].ports[*], initContainers[*].ports[*]:
          variables:
            port: self
          fields:
            hostIP: {use: hostIP}
      groups:
      - when: |
          size(variables.ports) > 1 &&
          !(variables.ports.isUniqueBy(port, port.containerPort) && variables.ports.map(port, has(port.name), port.name).isUnique())
        use: repeats

    hostIP:
      reportAs: ^
      rules:
      - rule: has(variables.port.hostPort)
        severity: Warning
        messageExpression: |
          'hostIP set without hostPort: {Name:%s HostPort:0 ContainerPort:%d Protocol:%s HostIP:%s}'
            .format([variables.port.?name.orValue(''), variables.port.containerPort, variables.port.protocol, self])

    repeats:
      path: specPath
      variables:
        places: |
          [self.?initContainers.orValue([]), self.?containers.orValue([])].transformList(l, list,
            list.transformList(c, container, has(container.ports), container.ports.transformList(p, port,
              [dyn(l == 0 ? 'initContainers' : 'containers'), dyn(c), dyn(p)]))).flatten(2)
        # The number, and below it the protocol. With an unknown one, there is an error and no warning.
        numbers: "variables.ports.map(port, port.containerPort * 3 + (port.protocol == 'TCP' ? 0 : port.protocol == 'UDP' ? 1 : 2))"
        names: "variables.ports.map(port, has(port.name) ? port.name : '')"
      rules:
      # Each is compared with all before it, so only the first repeats are told.
      - forEach: variables.numbers.duplicateIndexes().transformList(n, i, n < 50, i)
        severity: Warning
        fieldExpression: "'%s[%d].ports[%d]'.format(variables.places[item])"
        messageExpression: |
          cel.bind(port, variables.ports[item],
            variables.numbers.transformList(i, number, i < item && number == variables.numbers[item],
              cel.bind(other, variables.ports[i], cel.bind(clash,
                port.?hostIP == other.?hostIP && port.?hostPort == other.?hostPort ? 'duplicate' :
                !has(port.hostPort) || !has(other.hostPort) ? 'overlapping' :
                port.hostPort == other.hostPort && has(port.hostIP) != has(other.hostIP) ? 'dangerously ambiguous' : '',
                clash == '' ? '' : '%s port definition with %s.%s[%d].ports[%d]'.format([dyn(clash), dyn(variables.specPath)] + variables.places[i])))))
      groups:
      - since: '1.33'
        rules:
        - forEach: variables.names.duplicateIndexes().filter(i, variables.names[i] != '')
          severity: Warning
          fieldExpression: "'%s[%d].ports[%d]'.format(variables.places[item])"
          messageExpression: |
            cel.bind(first, '%s.%s[%d].ports[%d]'.format([dyn(variables.specPath)] + variables.places[variables.names.indexOf(variables.names[item])]),
              'duplicate port name "%s" with %s, services and probes that select ports by name will use %s'
                .format([variables.names[item], first, first]))
