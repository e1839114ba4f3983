# A Secret. No error may show a value: a rule on one names what to show with `valueExpression`.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: secret}
spec:
  targets:
  - {kind: Secret}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]

  fields:
    type: {default: Opaque, immutable: true}
    data:
      rules:
      - rule: self.transformList(key, value, size(base64.decode(value))).sum() <= 1048576
        reason: TooLong
        message: may not be more than 1048576 bytes
    data[*]: {use: config-map/entry}

  groups:
  - when: has(self.stringData)
    variables:
      data: self.?data.orValue({})
    set:
      stringData: optional.none()
      data: |
        sets.union(variables.data.map(key, key), self.stringData.map(key, key)).transformMapEntry(index, key,
          {key: key in self.stringData ? base64.encode(bytes(self.stringData[key])) : variables.data[key]})
  - when: self.type != 'Opaque'
    use: types
  - during: [update]
    when: oldSelf.?immutable.orValue(false)
    fields:
      immutable, data: {use: config-map/frozen}
    use: {config-map/staysAbsent: {field: data}}

  definitions:
    types:
      variables:
        data: self.?data.orValue({})
        keys: |
          {
            'kubernetes.io/basic-auth': ['username', 'password'],
            'kubernetes.io/dockercfg': ['.dockercfg'],
            'kubernetes.io/dockerconfigjson': ['.dockerconfigjson'],
            'kubernetes.io/tls': ['tls.crt', 'tls.key']
          }[?self.type].orValue([])
      rules:
      - forEach: variables.keys
        rule: |
          item in variables.data ||
          self.type == 'kubernetes.io/basic-auth' && variables.keys.exists(key, key in variables.data)
        fieldExpression: "'data[%s]'.format([item])"
        reason: Required
      groups:
      - when: self.type == 'kubernetes.io/service-account-token'
        fields:
          metadata.annotations['kubernetes.io/service-account.name']: {required: true}
      - when: self.type == 'kubernetes.io/ssh-auth'
        fields:
          data['ssh-privatekey']: {required: true}
      - when: self.type == 'kubernetes.io/tls' && variables.keys.all(key, key in variables.data)
        rules:
        - severity: Warning
          messageExpression: x509.validateKeyPair(base64.decode(self.data['tls.crt']), base64.decode(self.data['tls.key']))
      - when: self.type == 'kubernetes.io/dockercfg'
        fields:
          data['.dockercfg']: {use: jsonObject}
      - when: self.type == 'kubernetes.io/dockerconfigjson'
        fields:
          data['.dockerconfigjson']: {use: jsonObject}

    jsonObject:
      inputs: {}
      rules:
      - {messageExpression: json.validateObject(base64.decode(self)), valueExpression: "'<secret contents redacted>'"}
