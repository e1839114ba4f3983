# A Pod's containers.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-containers}
spec:
  definitions:
    containers:
      description: For a Pod's spec, once its volumes have been checked.
      passed: {soundVolumes: volumes}
      variables:
        spec: self
        main: self.?containers.orValue([])
        init: self.?initContainers.orValue([])
        # A volume with an error in it cannot be mounted.
        volumeNames: variables.soundVolumes.map(i, self.volumes[i].name)
      use: [names, hostPorts, portWarnings]
      fields:
        containers: {required: true}
        containers[*]:
          use: [container, actions]
          fields:
            # 1.34 drops the field, and later releases use it.
            restartPolicy: {until: "1.33", forbidden: may not be set for non-init containers}
        initContainers[*]:
          use: container
          fields:
            restartPolicy: {until: "1.33", enum: [Always]}
          groups:
          - when: self.?restartPolicy.orValue('') == 'Always'
            use: actions
          - when: self.?restartPolicy.orValue('') != 'Always'
            fields:
              lifecycle, livenessProbe, readinessProbe, startupProbe:
                forbidden: may not be set for init containers without restartPolicy=Always

    names:
      variables:
        names: variables.main.map(c, c.name) + variables.init.map(c, c.name)
      rules:
      - forEach: variables.names.duplicateIndexes()
        # Init containers without a name are not compared with each other.
        rule: variables.names[item] == '' && variables.names.indexOf('') >= size(variables.main)
        fieldExpression: |
          item < size(variables.main) ? 'containers[%d].name'.format([item]) :
          'initContainers[%d].name'.format([item - size(variables.main)])
        valueExpression: variables.names[item]
        reason: Duplicate

    container:
      inputs: {spec: variables.spec, soundVolumes: variables.soundVolumes, volumeNames: variables.volumeNames}
      variables:
        container: self
      use: [pod-environment/environment, mounts, devices]
      computedDefaults:
        imagePullPolicy: |
          self.?image.orValue('').matches(r'^([a-zA-Z0-9.-]+(:\d+)?/)?[a-z0-9][a-z0-9._/-]*(:latest(@.+)?)?$') ?
          'Always' : 'IfNotPresent'
      fields:
        name: {required: true, format: dns1123Label}
        image: {required: true}
        imagePullPolicy: {enum: [Always, IfNotPresent, Never]}
        terminationMessagePath: {default: /dev/termination-log}
        terminationMessagePolicy: {default: File, enum: [File, FallbackToLogsOnError]}
        ports: {use: ports}
        resources: {use: pod-resources/resources}
        resizePolicy: {use: pod-resources/resizePolicy}

    portNumber: {minimum: 1, maximum: 65535}

    ports:
      rules:
      - forEach: self.duplicateIndexesBy(port, port.?name.orValue(''))
        rule: format.portName().validate(self[item].?name.orValue('')).hasValue()
        fieldExpression: "'[%d].name'.format([item])"
        valueExpression: self[item].name
        reason: Duplicate
      fields:
        '[*]':
          fields:
            name: {format: portName}
            hostPort: {use: portNumber}
            protocol: {enum: [SCTP, TCP, UDP]}
            containerPort:
              rules:
              - {rule: self != 0, reason: Required}
              groups:
              - {when: self != 0, use: portNumber}

    hostPorts:
      groups:
      - variables:
          ports: |
            variables.main.transformList(c, container, container.?ports.orValue([]).transformList(p, port, has(port.hostPort),
              {'field': 'containers[%d].ports[%d].hostPort'.format([c, p]),
               'address': '%s/%s/%d'.format([port.protocol, port.?hostIP.orValue(''), port.hostPort])})).flatten()
        use: distinctAddresses
      - when: has(self.hostNetwork)
        fields:
          containers[*].ports[*]:
            rules:
            # A template may leave it to the Pod's default.
            - rule: self.?hostPort.orValue(self.containerPort) == self.containerPort
              fieldPath: .hostPort
              message: must match `containerPort` when `hostNetwork` is true
      fields:
        # They run one at a time. The server checks each in a list of its own, and so calls it the first.
        initContainers[*]:
          when: has(self.ports)
          variables:
            ports: |
              self.ports.transformList(p, port, has(port.hostPort),
                {'field': '^[0].ports[%d].hostPort'.format([p]),
                 'address': '%s/%s/%d'.format([port.protocol, port.?hostIP.orValue(''), port.hostPort])})
          use: distinctAddresses

    distinctAddresses:
      rules:
      - forEach: variables.ports.duplicateIndexesBy(port, port.address)
        fieldExpression: variables.ports[item].field
        valueExpression: variables.ports[item].address
        reason: Duplicate

    portWarnings:
      during: [create]
      path: specPath
      variables:
        lists: "[variables.init.map(c, dyn(c.?ports.orValue([]))), variables.main.map(c, dyn(c.?ports.orValue([])))]"
        ports: variables.lists.flatten(2)
        # Worked out only when there is something to say.
        fields: |
          variables.lists.transformList(l, list, list.transformList(c, ports, lists.range(size(ports)).map(p,
            '%s[%d].ports[%d]'.format([['initContainers', 'containers'][l], c, p])))).flatten(2)
        numbers: variables.ports.map(port, [dyn(port.containerPort), dyn(port.protocol)])
        names: variables.ports.map(port, string(port.?name.orValue('')))
      rules:
      - forEach: variables.numbers.duplicateIndexes()
        severity: Warning
        fieldExpression: string(variables.fields[item])
        messageExpression: |
          cel.bind(port, variables.ports[item],
            lists.range(item).filter(i, variables.numbers[i] == variables.numbers[item]).map(i,
              cel.bind(other, variables.ports[i], cel.bind(clash,
                port.?hostIP == other.?hostIP && port.?hostPort == other.?hostPort ? 'duplicate' :
                !has(port.hostPort) || !has(other.hostPort) ? 'overlapping' :
                port.hostPort == other.hostPort && has(port.hostIP) != has(other.hostIP) ? 'dangerously ambiguous' : '',
                clash == '' ? '' : clash + ' port definition with ' + variables.specPath + '.' + variables.fields[i]))))
      - forEach: variables.names.duplicateIndexes().filter(i, variables.names[i] != '')
        severity: Warning
        fieldExpression: string(variables.fields[item])
        messageExpression: |
          cel.bind(first, variables.specPath + '.' + variables.fields[variables.names.indexOf(variables.names[item])],
            'duplicate port name "%s" with %s, services and probes that select ports by name will use %s'
              .format([variables.names[item], first, first]))
      fields:
        containers[*].ports[*], initContainers[*].ports[*]:
          rules:
          - rule: '!has(self.hostIP) || has(self.hostPort)'
            severity: Warning
            messageExpression: |
              'hostIP set without hostPort: {Name:%s HostPort:0 ContainerPort:%d Protocol:%s HostIP:%s}'
                .format([self.?name.orValue(''), self.containerPort, self.protocol, self.hostIP])

    mounts:
      when: has(self.volumeMounts)
      variables:
        # Of devices with one name, the last counts.
        devices: |
          self.?volumeDevices.orValue([]).transformList(i, device,
            self.volumeDevices.map(d, d.name).lastIndexOf(device.name) == i, device)
      fields:
        volumeMounts:
          rules:
          - forEach: self.duplicateIndexesBy(mount, mount.mountPath)
            fieldExpression: "'[%d].mountPath'.format([item])"
            valueExpression: self[item].mountPath
            message: must be unique
        volumeMounts[*]:
          variables:
            mount: self
          rules:
          - {rule: self.name in variables.volumeNames, fieldPath: .name, reason: NotFound}
          - rule: variables.devices.all(device, device.name != self.name)
            fieldPath: .name
            message: must not already exist in volumeDevices
          - rule: variables.devices.all(device, device.devicePath != self.mountPath)
            fieldPath: .mountPath
            message: must not already exist as a path in volumeDevices
          - rule: '!has(self.subPath) || !has(self.subPathExpr)'
            fieldPath: .subPathExpr
            message: subPathExpr and subPath are mutually exclusive
          fields:
            name, mountPath: {required: true}
            subPath: {reportAs: ^^subPath, use: pod-volumes/descending}
            subPathExpr: {reportAs: ^^subPathExpr, use: pod-volumes/descending}
            mountPropagation:
              reportAs: ^^mountPropagation
              enum: [Bidirectional, HostToContainer, None]
              rules:
              - rule: self != 'Bidirectional' || variables.container.?securityContext.?privileged.orValue(false)
                reason: Forbidden
                message: Bidirectional mount propagation is available only to privileged containers
            recursiveReadOnly:
              reportAs: ^^recursiveReadOnly
              enum: [Disabled, Enabled, IfPossible]
              groups:
              - when: self in ['Enabled', 'IfPossible']
                rules:
                - {rule: has(variables.mount.readOnly), reason: Forbidden, message: may only be specified when readOnly is true}
                - rule: variables.mount.?mountPropagation.orValue('None') == 'None'
                  reason: Forbidden
                  message: may only be specified when mountPropagation is None or not specified

    devices:
      when: has(self.volumeDevices)
      variables:
        mounts: |
          self.?volumeMounts.orValue([]).transformList(i, mount,
            self.volumeMounts.map(m, m.name).lastIndexOf(mount.name) == i, mount)
      fields:
        volumeDevices:
          rules:
          - forEach: self.duplicateIndexesBy(device, device.name).filter(i, self[i].name != '')
            fieldExpression: "'[%d].name'.format([item])"
            valueExpression: self[item].name
            message: must be unique
          - forEach: self.duplicateIndexesBy(device, device.devicePath).filter(i, !path.hasBacksteps(self[i].devicePath))
            fieldExpression: "'[%d].devicePath'.format([item])"
            valueExpression: self[item].devicePath
            message: must be unique
        volumeDevices[*]:
          fields:
            name, devicePath: {required: true}
          variables:
            volume: variables.soundVolumes[?variables.volumeNames.indexOf(self.name)].optMap(i, variables.spec.volumes[i])
          rules:
          - {rule: variables.volume.hasValue(), fieldPath: .name, reason: NotFound}
          - rule: variables.volume.optMap(v, has(v.persistentVolumeClaim) || has(v.ephemeral)).orValue(true)
            fieldPath: .name
            message: can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode
          - {rule: '!path.hasBacksteps(self.devicePath)', fieldPath: .devicePath, message: can not contain backsteps ('..')}
          - rule: variables.mounts.all(mount, mount.name != self.name)
            fieldPath: .name
            message: must not already exist in volumeMounts
          - rule: variables.mounts.all(mount, mount.mountPath != self.devicePath)
            fieldPath: .devicePath
            message: must not already exist as a path in volumeMounts

    actions:
      inputs: {spec: variables.spec}
      fields:
        lifecycle.postStart, lifecycle.preStop:
          union: {members: [exec, httpGet, tcpSocket, sleep], required: &none must specify a handler type, forbidden: &more may not specify more than 1 handler type}
          use: handler
          fields:
            sleep:
              variables:
                # The server takes a negative period for one second.
                period: 'variables.spec.terminationGracePeriodSeconds < 0 ? 1 : variables.spec.terminationGracePeriodSeconds'
              rules:
              - rule: self.seconds >= 0 && self.seconds <= variables.period
                valueExpression: self.seconds
                messageExpression: "'must be non-negative and less than terminationGracePeriodSeconds (%d)'.format([variables.period])"
        livenessProbe, readinessProbe, startupProbe:
          union: {members: [exec, httpGet, tcpSocket, grpc], required: *none, forbidden: *more}
          use: handler
          fields:
            grpc.port: {use: portNumber}
            grpc.service: {default: ''}
            initialDelaySeconds: {minimum: 0}
            timeoutSeconds: {default: 1, minimum: 0}
            periodSeconds: {default: 10, minimum: 0}
            successThreshold: {default: 1, minimum: 0}
            failureThreshold: {default: 3, minimum: 0}
            terminationGracePeriodSeconds: {exclusiveMinimum: 0}
        livenessProbe.successThreshold, startupProbe.successThreshold:
          rules:
          - {rule: self == 1, message: must be 1}
        readinessProbe.terminationGracePeriodSeconds:
          rules:
          - message: must not be set for readinessProbes

    handler:
      fields:
        exec.command: {required: true}
        tcpSocket.port: {use: numberOrName}
        httpGet:
          fields:
            path: {default: /}
            port: {use: numberOrName}
            scheme: {default: HTTP, enum: [HTTP, HTTPS]}
            httpHeaders[*].name: {format: httpHeaderName, reportAs: ^^}

    numberOrName: {default: 0, use: portNumber, format: portName}
