apiVersion: kcel/v1
kind: RuleSet
metadata: {name: api-service}
spec:
  targets:
  - {group: apiregistration.k8s.io, kind: APIService}
  relax: [required, enum, listKeys]
  during: [create, update]
  variables:
    version: self.spec.?version.orValue('')
    name: variables.version + '.' + self.spec.?group.orValue('')
  fields:
    metadata.name, metadata.generateName:
      rules:
      - rule: self == variables.name || format.pathSegmentName().validate(self).hasValue()
        messageExpression: "'must be `spec.version+\".\"+spec.group`: ' + strings.quote(variables.name)"
    spec:
      rules:
      - rule: has(self.group) || variables.version == 'v1'
        fieldPath: .group
        reason: Required
        message: only v1 may have an empty group and it better be legacy kube
      - messageExpression: format.dns1035Label().validate(variables.version)
        fieldPath: .version
        valueExpression: variables.version
      fields:
        group: {format: dns1123Subdomain}
        groupPriorityMinimum:
          rules:
          - {rule: self > 0 && self <= 20000, message: must be positive and less than 20000}
        versionPriority:
          rules:
          - {rule: self > 0 && self <= 1000, message: must be positive and less than 1000}
        service.name, service.namespace: {required: true}
        service.port:
          default: 443
          rules:
          - {rule: self >= 1 && self <= 65535, message: 'port is not valid: must be between 1 and 65535, inclusive'}
      groups:
      - when: has(self.service)
        rules:
        - rule: '!has(self.insecureSkipTLSVerify) || !has(self.caBundle)'
          fieldPath: .insecureSkipTLSVerify
          message: may not be true if caBundle is present
      - when: '!has(self.service)'
        fields:
          caBundle:
            rules:
            - {valueExpression: "'%d bytes'.format([size(base64.decode(self))])", message: local APIServices may not have a caBundle}
          insecureSkipTLSVerify:
            rules:
            - message: local APIServices may not have insecureSkipTLSVerify
