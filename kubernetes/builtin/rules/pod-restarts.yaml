# A container's own restart policy and rules.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-restarts}
spec:
  definitions:
    restarts:
      fields:
        restartPolicy: {droppedWithout: ContainerRestartRules, enum: [Always, Never, OnFailure]}
        restartPolicyRules: {use: rules}
      groups:
      - when: has(self.restartPolicyRules)
        fields:
          restartPolicy: {required: must specify restartPolicy when restart rules are used}

    ofInitContainer:
      groups:
      - {when: "self.?restartPolicy.orValue('') != 'Always'", use: restarts}
      - when: self.?restartPolicy.orValue('') == 'Always'
        fields:
          restartPolicyRules:
            groups:
            - {featureGate: RestartAllContainersOnContainerExits, use: rules}
            - featureGate: '!RestartAllContainersOnContainerExits'
              forbidden: restartPolicyRules are not allowed for init containers with restart policy Always

    rules:
      inputs: {}
      maxItems: 20
      fields:
        '[*].action':
          groups:
          - {featureGate: RestartAllContainersOnContainerExits, enum: [Restart, RestartAllContainers]}
          - {featureGate: '!RestartAllContainersOnContainerExits', enum: [Restart]}
        '[*].exitCodes':
          required: must be specified
          fields:
            operator: {enum: [In, NotIn]}
            values: {maxItems: 255}
        '[*]':
          rules:
          - rule: has(self.action)
            fieldPath: .action
            reason: NotSupported
            valueExpression: "''"
            message: 'supported values: "Restart"'
          - rule: '!has(self.exitCodes) || has(self.exitCodes.operator)'
            fieldPath: .exitCodes.operator
            reason: NotSupported
            valueExpression: "''"
            message: 'supported values: "In", "NotIn"'
