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
        # The index of each by its name. A volume with an error in it cannot be mounted.
        volumes: 'variables.soundVolumes.transformMapEntry(n, i, {self.volumes[i].name: i})'
        mainNames: self.?containers.orValue([]).map(container, container.name)
        names: variables.mainNames + self.?initContainers.orValue([]).map(container, container.name)
      use: pod-ports/hostPorts
      fields:
        containers: {required: true, unique: name}
        containers[*]:
          use: [container, pod-probes/actions]
          fields:
            restartPolicy: {until: "1.33", forbidden: may not be set for non-init containers}
          groups:
          - {since: "1.34", use: pod-restarts/restarts}
        initContainers: {use: initContainers}
        ephemeralContainers: {use: ephemeralContainers}

    initContainers:
      rules:
      - forEach: variables.names.duplicateIndexes().map(i, i - size(variables.mainNames))
        # Those without a name are not compared with each other.
        rule: item < 0 || self[item].name == '' && !('' in variables.mainNames)
        fieldExpression: "'[%d].name'.format([item])"
        valueExpression: self[item].name
        reason: Duplicate
      fields:
        '[*]':
          use: container
          fields:
            restartPolicy: {until: "1.33", enum: [Always]}
          groups:
          - {since: "1.34", use: pod-restarts/ofInitContainer}
          - when: self.?restartPolicy.orValue('') == 'Always'
            use: pod-probes/actions
          - when: self.?restartPolicy.orValue('') != 'Always'
            fields:
              lifecycle, livenessProbe, readinessProbe, startupProbe:
                forbidden: may not be set for init containers without restartPolicy=Always
              resizePolicy[*].restartPolicy: {since: '1.36', use: initResizePolicy}

    initResizePolicy:
      rules:
      # A stored spec that has such a one may keep any.
      - rule: |
          self != 'RestartContainer' || variables.stored.?initContainers.orValue([]).exists(one,
            one.?restartPolicy.orValue('') != 'Always' && one.?resizePolicy.orValue([]).exists(policy, policy.restartPolicy == self))
        message: must not be set to 'RestartContainer' for non-sidecar initContainers

    ephemeralContainers:
      rules:
      - forEach: (variables.names + self.map(container, container.name)).duplicateIndexes().map(i, i - size(variables.names))
        rule: item < 0
        fieldExpression: "'[%d].name'.format([item])"
        valueExpression: self[item].name
        reason: Duplicate
      fields:
        '[*]': {use: ephemeralContainer}

    ephemeralContainer:
      use: container
      rules:
      - rule: size(dyn(self.resources)) == 0
        fieldPath: .resources
        reason: Forbidden
        message: &ephemeral cannot be set for an Ephemeral Container
      fields:
        image: {use: trimmedImage}
        targetContainerName:
          rules:
          - {rule: self in variables.names, reason: NotFound}
        restartPolicy: {since: '1.34', droppedWithout: ContainerRestartRules}
        ports, restartPolicy, resizePolicy, restartPolicyRules: {forbidden: *ephemeral}
        lifecycle, livenessProbe, readinessProbe, startupProbe: {forbidden: *ephemeral}
        volumeMounts[*].subPath, volumeMounts[*].subPathExpr: {forbidden: *ephemeral}

    container:
      inputs: {spec: variables.spec, stored: variables.stored, volumes: variables.volumes, claims: variables.claims}
      variables:
        container: self
      use: pod-environment/environment
      computedDefaults:
        # An image that can be parsed, with the tag `latest` or with neither a tag nor a digest.
        # A bare name cannot be parsed if it is a hash, or too long once `library/` is put before it.
        imagePullPolicy: |
          has(self.image) && self.image.matches(
            r'^(([a-zA-Z0-9]+((\.|-+)[a-zA-Z0-9]+)*|\[[a-fA-F0-9:]+\])(:\d+)?/)?[a-z0-9]+(([./]|__?|-+)[a-z0-9]+)*(:latest(@sha(256|384|512):[a-f0-9]{64,})?)?$'
          ) && (size(self.image) == 64 ? self.image.split('').exists(c, !'0123456789abcdef'.contains(c)) : size(self.image) < 248 || self.image.contains('/'))
          ? 'Always' : 'IfNotPresent'
      fields:
        name: {required: true, format: dns1123Label}
        image: {required: true}
        imagePullPolicy: {enum: [Always, IfNotPresent, Never]}
        terminationMessagePath: {default: /dev/termination-log}
        terminationMessagePolicy: {default: File, enum: [File, FallbackToLogsOnError]}
        lifecycle:
          groups:
          - {since: "1.33", when: has(self.stopSignal) && size(dyn(self)) == 1, droppedWithout: ContainerStopSignals}
          - fields:
              stopSignal: {droppedWithout: ContainerStopSignals}
        hostCgroupNamespace: {droppedWithout: CgroupNamespacesSupport}
        ports: {use: pod-ports/ports}
        resources: {use: pod-resources/requirements}
        resizePolicy: {droppedWithout: InPlacePodVerticalScaling, use: pod-resources/resizePolicy}
        restartPolicyRules: {droppedWithout: ContainerRestartRules}
        securityContext: {use: pod-security-context/container}
        volumeMounts: {use: pod-mounts/mounts}
        volumeDevices: {use: pod-mounts/devices}

    trimmedImage:
      description: A template may have such an image, for something else to replace.
      rules:
      - {rule: self == self.trim(), message: must not have leading or trailing whitespace}
