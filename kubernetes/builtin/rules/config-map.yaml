# A ConfigMap, and what a Secret shares with it.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: config-map}
spec:
  targets:
  - {kind: ConfigMap}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]

  rules:
  - rule: |
      self.?data.orValue({}).transformList(key, text, size(bytes(text))).sum() +
      self.?binaryData.orValue({}).transformList(key, value, size(base64.decode(value))).sum() <= 1048576
    reportAs: '[]'
    reason: TooLong
    message: may not be more than 1048576 bytes

  fields:
    data[*], binaryData[*]: {use: entry}

  groups:
  - when: has(self.binaryData)
    variables:
      binary: self.binaryData
    fields:
      data[*]:
        key: key
        rules:
        - rule: '!(variables.key in variables.binary)'
          valueExpression: variables.key
          message: duplicate of key present in binaryData
  - during: [update]
    when: oldSelf.?immutable.orValue(false)
    fields:
      immutable, data, binaryData: {use: frozen}
    use: {staysAbsent: {field: binaryData}}

  definitions:
    entry:
      inputs: {}
      key: key
      rules:
      - {messageExpression: format.configMapKey().validate(variables.key), valueExpression: variables.key}

    frozen:
      immutable: {reason: Forbidden, message: field is immutable when `immutable` is set}

    staysAbsent:
      description: To the server, an empty map differs from the none that it has stored.
      parameters: {field: null, message: field is immutable when `immutable` is set}
      during: [update]
      givenEmpty: empty
      rules:
      - rule: '!(variables.field in variables.empty) || variables.field in dyn(oldSelf) || variables.field in dyn(self)'
        fieldExpression: variables.field
        reason: Forbidden
        messageExpression: variables.message
