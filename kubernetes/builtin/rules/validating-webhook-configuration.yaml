apiVersion: kcel/v1
kind: RuleSet
metadata: {name: validating-webhook-configuration}
spec:
  targets:
  - {group: admissionregistration.k8s.io, kind: ValidatingWebhookConfiguration}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [webhooks, meta/generateNameOnUpdate]

  definitions:
    webhooks:
      variables:
        # What was stored through v1beta1 may keep the faults that v1 refuses.
        stored: oldSelf.?webhooks.orValue([])
      fields:
        webhooks:
          rules:
          - forEach: self.duplicateIndexesBy(webhook, webhook.name)
            rule: self[item].name == '' || !variables.stored.isUniqueBy(webhook, webhook.name)
            fieldExpression: "'[%d].name'.format([item])"
            valueExpression: self[item].name
            reason: Duplicate
        webhooks[*]:
          fields:
            name:
              required: true
              rules:
              - messageExpression: |
                  format.dns1123Subdomain().validate(self).optMap(faults, faults.join(',')).or(
                    size(self.split('.')) >= 3 ? optional.none() :
                    optional.of('should be a domain with at least three segments separated by dots'))
            failurePolicy: {default: Fail, enum: [Fail, Ignore]}
            matchPolicy: {default: Equivalent, enum: [Equivalent, Exact]}
            namespaceSelector, objectSelector:
              default: {}
              use: {meta/labelSelector: {checksValues: oldSelf != optional.of(self)}}
            sideEffects:
              groups:
              - when: self in ['Some', 'Unknown'] && !variables.stored.exists(webhook, webhook.?sideEffects.orValue('') in ['Some', 'Unknown'])
                enum: [None, NoneOnDryRun]
              - when: "!(self in ['Some', 'Unknown'])"
                enum: [None, NoneOnDryRun]
            timeoutSeconds:
              default: 10
              rules:
              - {rule: self >= 1 && self <= 30, message: the timeout value must be between 1 and 30 seconds}
            admissionReviewVersions: {required: 'must specify one of v1, v1beta1', use: reviewVersions}
            clientConfig: {use: client}
            matchConditions: {use: matchConditions}
            rules[*]: {use: rule}
          rules:
          - {rule: has(self.sideEffects), fieldPath: .sideEffects, reason: Required, message: 'must specify one of None, NoneOnDryRun'}

    reviewVersions:
      inputs: {}
      variables:
        repeats: self.duplicateIndexes()
      rules:
      - rule: "'v1' in self || 'v1beta1' in self"
        valueExpression: self
        message: must include at least one of v1, v1beta1
      fields:
        '[*]':
          key: index
          rules:
          - messageExpression: "variables.index in variables.repeats ? ['duplicate version'] : format.dns1035Label().validate(self).orValue([])"

    client:
      inputs: {}
      rules:
      - {rule: has(self.url) != has(self.service), reason: Required, message: exactly one of url or service is required}
      fields:
        service.port: {default: 443}
      groups:
      - when: '!has(self.service)'
        fields:
          url: {use: url}
      - when: '!has(self.url)'
        fields:
          service:
            # The server has these two the wrong way round.
            groups:
            - until: '1.33'
              fields:
                name: {required: service namespace is required, reportAs: ^namespace}
                namespace: {required: service name is required, reportAs: ^name}
            - since: '1.34'
              fields:
                name: {required: true, reportAs: ^namespace}
                namespace: {required: true, reportAs: ^name}
            fields:
              path: {when: "!(self in ['', '/'])", use: servicePath}
              port:
                rules:
                - {rule: self >= 1 && self <= 65535, message: 'port is not valid: must be between 1 and 65535, inclusive'}

    url:
      variables:
        fault: url.validate(self)
        url: url.reference(self)
      rules:
      - reason: Required
        messageExpression: "variables.fault.optMap(fault, 'url must be a valid URL: ' + fault + '; desired format: https://host[/path]')"
      groups:
      - when: '!variables.fault.hasValue()'
        rules:
        - rule: variables.url.getScheme() == 'https'
          valueExpression: variables.url.getScheme()
          message: "'https' is the only allowed URL scheme; desired format: https://host[/path]"
        - rule: variables.url.getHost() != ''
          valueExpression: "''"
          message: 'host must be specified; desired format: https://host[/path]'
        - rule: '!variables.url.getUserInfo().hasValue()'
          valueExpression: variables.url.getUserInfo().value()
          message: user information is not permitted in the URL
        - rule: variables.url.getFragment() == ''
          valueExpression: variables.url.getFragment()
          message: fragments are not permitted in the URL
        - rule: variables.url.getRawQuery() == ''
          valueExpression: variables.url.getRawQuery()
          message: query parameters are not permitted in the URL

    servicePath:
      variables:
        segments: "self.substring(1, size(self) - (size(self) > 1 && self.endsWith('/') ? 1 : 0)).split('/')"
      rules:
      - {rule: self.startsWith('/'), message: must start with a '/'}
      - messageExpression: |
          variables.segments.transformList(i, segment, segment == '' ? ['segment[%d] may not be empty'.format([i])] :
            format.dns1123Subdomain().validate(segment).orValue([]).map(fault, 'segment[%d]: %s'.format([i, fault]))).flatten()

    matchConditions:
      inputs: {}
      maxItems: 64
      rules:
      - forEach: self.duplicateIndexesBy(condition, condition.name).filter(i, self[i].name != '')
        fieldExpression: "'[%d].name'.format([item])"
        valueExpression: self[item].name
        reason: Duplicate
      fields:
        '[*].name': {required: true, format: qualifiedName}
        '[*].expression':
          rules:
          - {rule: self.trim() != '', reason: Required}
          groups:
          - {when: self.trim() != '', expression: matchCondition}

    rule:
      inputs: {}
      fields:
        operations: {required: true, use: {loneWildcard: {others: operations}}}
        operations[*]: {enum: ['*', CONNECT, CREATE, DELETE, UPDATE]}
        apiGroups: {required: true, use: {loneWildcard: {others: API groups}}}
        apiVersions: {required: true, use: {loneWildcard: {others: API versions}}}
        apiVersions[*], resources[*]: {required: true}
        resources:
          required: true
          groups:
          - {when: "size(self) > 1 && self.exists(name, name.contains('*'))", use: wildcardResources}
        scope: {default: '*', enum: ['*', Cluster, Namespaced]}

    loneWildcard:
      inputs: {}
      parameters: {others: null}
      rules:
      - rule: size(self) == 1 || !('*' in self)
        valueExpression: self
        messageExpression: "\"if '*' is present, must not specify other \" + variables.others"

    wildcardResources:
      variables:
        names: self
        # Only the last of these is held against a '*'.
        plain: self.filter(name, name != '' && !name.contains('/'))
        wildcards: self.filter(name, name.contains('*'))
      rules:
      - rule: "!('*/*' in self)"
        valueExpression: self
        message: if '*/*' is present, must not specify other resources
      - rule: "!('*' in self) || variables.plain[size(variables.plain) - 1] == '*'"
        valueExpression: self
        message: if '*' is present, must not specify other resources without subresources
      fields:
        '[*]':
          key: index
          when: self.contains('/')
          variables:
            parts: self.split('/', 2)
          rules:
          - messageExpression: |
              [variables.parts[0] + '/*', '*/' + variables.parts[1]]
                .filter(wildcard, wildcard in variables.wildcards && variables.names.indexOf(wildcard) < variables.index)
                .map(wildcard, "if '%s' is present, must not specify %s".format([wildcard, self]))
