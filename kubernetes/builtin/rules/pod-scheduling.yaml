# Where and when a Pod may be scheduled.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-scheduling}
spec:
  definitions:
    scheduling:
      fields:
        schedulerName: {default: default-scheduler}
        nodeName, priorityClassName: {format: dns1123Subdomain}
        nodeSelector: {use: meta/labels}
        tolerations[*]: {use: toleration}
        preemptionPolicy:
          rules:
          - {rule: self != '', reason: Required}
          groups:
          - {when: self != '', enum: [PreemptLowerPriority, Never]}
        schedulingGates:
          rules:
          - forEach: self.duplicateIndexesBy(gate, gate.name)
            fieldExpression: "'[%d]'.format([item])"
            valueExpression: self[item].name
            reason: Duplicate
        schedulingGates[*].name: {reportAs: ^, format: qualifiedName}
        affinity.nodeAffinity: {use: pod-affinity/nodeAffinity}
        affinity.podAffinity, affinity.podAntiAffinity: {use: pod-affinity/podAffinity}
        topologySpreadConstraints: {use: pod-affinity/topologySpread}

    toleration:
      inputs: {}
      variables:
        operator: self.?operator.orValue('')
      rules:
      - rule: has(self.key) || variables.operator == 'Exists'
        fieldPath: .operator
        valueExpression: variables.operator
        message: operator must be Exists when `key` is empty, which means "match all values and all keys"
      - rule: "!has(self.tolerationSeconds) || self.?effect.orValue('') == 'NoExecute'"
        fieldPath: .effect
        valueExpression: self.?effect.orValue('')
        message: effect must be 'NoExecute' when `tolerationSeconds` is set
      fields:
        key: {format: qualifiedName}
        effect: {enum: [NoSchedule, PreferNoSchedule, NoExecute]}
        operator:
          groups:
          - {until: '1.34', enum: [Equal, Exists]}
          - {since: '1.35', when: "!(self in ['Lt', 'Gt'])", enum: [Equal, Exists]}
          # The server lists the two that it refuses.
          - since: '1.35'
            featureGate: '!TaintTolerationComparisonOperators'
            rules:
            - {rule: "!(self in ['Lt', 'Gt'])", reason: NotSupported, message: 'supported values: "Equal", "Exists", "Lt", "Gt"'}
        value:
          reportAs: ^operator
          rules:
          - {rule: variables.operator != 'Exists', message: value must be empty when `operator` is 'Exists'}
          - messageExpression: |
              variables.operator in ['', 'Equal'] ? format.labelValue().validate(self).orValue([]).join(';') : ''
