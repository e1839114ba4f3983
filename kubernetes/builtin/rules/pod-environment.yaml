# A container's environment, and the downward API.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-environment}
spec:
  definitions:
    environment:
      fields:
        env[*]:
          fields:
            name: {required: true, use: variableName}
            valueFrom: {use: valueFrom}
        env:
          when: |
            self.exists(one, has(one.valueFrom) && (has(one.value) || size(dyn(one.valueFrom)) != 1 ||
              has(one.valueFrom.configMapKeyRef) && !has(one.valueFrom.configMapKeyRef.name) ||
              has(one.valueFrom.secretKeyRef) && !has(one.valueFrom.secretKeyRef.name)))
          fields:
            '[*]':
              variables:
                hasValue: has(self.value)
              fields:
                valueFrom: {use: oneSource}
        envFrom[*]: {use: source}

    source:
      fields:
        prefix: {use: variableName}
        configMapRef.name, secretRef.name: {required: true, format: dns1123SubdomainPrefix}
      groups:
      - reportAs: ^
        rules:
        - rule: has(self.configMapRef) || has(self.secretRef)
          valueExpression: "''"
          message: 'must specify one of: `configMapRef` or `secretRef`'
        - rule: '!has(self.configMapRef) || !has(self.secretRef)'
          valueExpression: "''"
          message: may not have more than one field specified at a time

    variableName:
      groups:
      - {featureGate: RelaxedEnvironmentVariableValidation, format: relaxedEnvVarName}
      - {featureGate: '!RelaxedEnvironmentVariableValidation', ratchet: true, format: envVarName}

    oneSource:
      variables:
        count: size(dyn(self))
      groups:
      - when: variables.count == 0
        groups:
        - featureGate: '!EnvFiles'
          rules:
          - {valueExpression: "''", message: 'must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef` or `secretKeyRef`'}
        - featureGate: EnvFiles
          rules:
          - {valueExpression: "''", message: 'must specify one of: `fieldRef`, `resourceFieldRef`, `configMapKeyRef`, `secretKeyRef` or `fileKeyRef`'}
      rules:
      - rule: variables.count == 0 || !variables.hasValue
        valueExpression: "''"
        message: may not be specified when `value` is not empty
      - rule: variables.count <= 1 || variables.hasValue
        valueExpression: "''"
        message: may not have more than one field specified at a time
      fields:
        configMapKeyRef, secretKeyRef:
          when: '!has(self.name)'
          rules:
          - {messageExpression: "format.dns1123Subdomain().validate('')", fieldPath: .name, valueExpression: "''"}

    valueFrom:
      fields:
        fieldRef:
          use:
            fieldRef:
              supported: [metadata.name, metadata.namespace, metadata.uid, spec.nodeName, spec.serviceAccountName,
                          status.hostIP, status.hostIPs, status.podIP, status.podIPs]
        resourceFieldRef: {use: resourceFieldRef}
        fileKeyRef: {droppedWithout: EnvFiles, use: fileKeyRef}
        configMapKeyRef, secretKeyRef:
          fields:
            key: {required: true, format: configMapKey}
            name: {format: dns1123Subdomain}

    fileKeyRef:
      variables:
        volume: variables.spec.?volumes.orValue([]).filter(one, one.name == self.volumeName).last()
      rules:
      - {rule: variables.volume.hasValue() || self.volumeName in variables.claims, fieldPath: .volumeName, reason: NotFound}
      - rule: 'variables.volume.optMap(one, has(one.emptyDir)).orValue(true) && !(self.volumeName in variables.claims)'
        fieldPath: .volumeName
        message: referenced volume must be of type emptyDir
      fields:
        key: {required: true, format: relaxedEnvVarName}
        volumeName: {required: true, format: dns1123Label}
        path: {required: true, use: core/noBacksteps}

    fieldRef:
      parameters: {supported: null}
      fields:
        apiVersion: {default: v1}
        fieldPath: {required: true}
      variables:
        # The field, and its subscript if it has one.
        parts: |
          self.fieldPath.endsWith("']") && self.fieldPath.substring(0, size(self.fieldPath) - 2).indexOf("['") > 0 ?
          self.fieldPath.substring(0, size(self.fieldPath) - 2).split("['", 2) : [self.fieldPath]
        field: "variables.parts[0] == 'spec.host' ? 'spec.nodeName' : variables.parts[0]"
        fault: |
          self.apiVersion != 'v1' ? 'unsupported pod version: ' + self.apiVersion :
          variables.field in ['metadata.annotations', 'metadata.labels'] ? '' :
          size(variables.parts) > 1 ? 'field label does not support subscript: ' + self.fieldPath :
          variables.field.matches(r'^(metadata\.(name|namespace|uid)|spec\.(nodeName|restartPolicy|serviceAccountName|schedulerName)|status\.(phase|hostIPs?|podIPs?))$') ? '' :
          'field label not supported: ' + self.fieldPath
      groups:
      - when: self.fieldPath != ''
        rules:
        - rule: variables.fault == ''
          fieldPath: .fieldPath
          messageExpression: "'error converting fieldPath: ' + variables.fault"
      - when: variables.fault == '' && size(variables.parts) == 1
        rules:
        - rule: variables.field in variables.supported
          fieldPath: .fieldPath
          reason: NotSupported
          valueExpression: variables.field
          messageExpression: "'supported values: ' + variables.supported.map(one, strings.quote(one)).join(', ')"
      - when: variables.fault == '' && size(variables.parts) > 1
        variables:
          key: "variables.field == 'metadata.labels' ? variables.parts[1] : variables.parts[1].lowerAscii()"
        rules:
        - {messageExpression: format.qualifiedName().validate(variables.key), valueExpression: variables.key}

    resourceFieldRef:
      parameters: {inVolume: false}
      variables:
        measure: self.resource.find(r'^(limits|requests)\.((cpu|memory|ephemeral-storage)$|hugepages-)').replace('limits.', '').replace('requests.', '')
        divisors: |
          variables.measure == 'cpu' ? ['1m', '1'] :
          ['1', '1k', '1M', '1G', '1T', '1P', '1E', '1Ki', '1Mi', '1Gi', '1Ti', '1Pi', '1Ei']
      rules:
      - rule: variables.measure == '' || self.divisor in variables.divisors + ['0']
        fieldPath: .divisor
        valueExpression: self.resource
        messageExpression: |
          "only divisor's values %s are supported with the %s resource".format([
            variables.divisors.join(variables.measure == 'cpu' ? ' and ' : ', '),
            {'ephemeral-storage': 'local ephemeral storage', 'hugepages-': 'hugepages'}[?variables.measure].orValue(variables.measure)])
      fields:
        divisor: {default: '0'}
        containerName: {when: variables.inVolume, required: true}
      groups:
      - when: '!variables.inVolume || has(self.containerName)'
        fields:
          resource:
            when: variables.measure == ''
            required: true
            enum: [limits.cpu, limits.ephemeral-storage, limits.memory, requests.cpu, requests.ephemeral-storage, requests.memory]
