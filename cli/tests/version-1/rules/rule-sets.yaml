# Files like this one are out in the world, so it must keep working as it is. Never change it.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: shared}
spec:
  definitions:
    atLeast:
      parameters: {floor: null, unit: items}
      rules:
      - rule: self >= variables.floor
        messageExpression: "'must be at least %d %s'.format([variables.floor, variables.unit])"
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: shops}
spec:
  description: Every key of a rule set, once or more.
  targets:
  - {group: example.com, kind: Shop, versions: [v1]}
  scope: Cluster
  nameFormat: dns1123Label
  definitions:
    lowerCase: {pattern: '^[a-z]+$'}
  fields:
    metadata.labels['example.com/tier']:
      enum: [web, batch]
    spec:
      relax: [required]
      computedDefaults:
        title: self.?owner
      variables:
        isOpen: self.?open.orValue(false)
      fields:
        owner: {required: say who, immutable: true, use: lowerCase}
        title: {required: true, maxLength: 8}
        legacy: {forbidden: use title}
        replicas:
          default: 2
          minimum: 0
          maximum: 9
          groups:
          - when: variables.isOpen
            use: [{shared/atLeast: {floor: 3, unit: replicas}}]
          - during: [update]
            rules:
            - rule: self >= oldSelf.orValue(0)
              optionalOldSelf: true
              severity: Warning
              message: is scaled down
        ports:
          maxItems: 3
          enforce: [listKeys]
          rules:
          - forEach: self.duplicateIndexesBy(port, port.number)
            reason: Duplicate
            fieldExpression: "'[%d].number'.format([item])"
            valueExpression: self[item].number
        ports[*]:
          key: index
          fields:
            name: {format: portName, reportAs: ^label}
          rules:
          - rule: variables.index == 0 || self.number != 80
            fieldPath: .number
            reason: FieldValueForbidden
            message: only the first port may be 80
      groups:
      - since: "1.34"
        until: "1.35"
        passed: {sound: ports}
        rules:
        - rule: "!variables.isOpen || size(variables.sound) > 0"
          reportAs: open
          message: needs a sound port
    status.phase:
      during: [status]
      enum: [Ready]
