apiVersion: kcel/v1
kind: RuleSet
metadata: {name: flow-schema}
spec:
  targets:
  - {group: flowcontrol.apiserver.k8s.io, kind: FlowSchema}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  variables:
    name: self.metadata.?name.orValue('')
  fields:
    spec:
      set:
        matchingPrecedence: 'self.matchingPrecedence == 0 ? 1000 : self.matchingPrecedence'
      fields:
        matchingPrecedence:
          rules:
          - {rule: self > 0, message: must be a positive value}
          - {rule: self <= 10000, message: must not be greater than 10000}
          - {rule: self != 1 || variables.name == 'exempt', message: only the schema named 'exempt' may have matchingPrecedence 1}
        distinguisherMethod.type:
          rules:
          - rule: self in ['ByNamespace', 'ByUser']
            reason: NotSupported
            valueExpression: "{'Type': self}"
            message: 'supported values: "ByNamespace", "ByUser"'
        priorityLevelConfiguration.name: {required: must reference a priority level, format: dns1123Subdomain}
        rules[*]:
          rules:
          - rule: has(self.resourceRules) || has(self.nonResourceRules)
            reason: Required
            message: at least one of resourceRules and nonResourceRules has to be non-empty
          fields:
            subjects: {required: subjects must contain at least one value}
            subjects[*]: {use: subject}
            resourceRules[*]: {use: resourceRule}
            nonResourceRules[*]: {use: nonResourceRule}
      groups:
      - {when: "variables.name in ['exempt', 'catch-all']", use: mandatory}

  definitions:
    subject:
      fields:
        kind: {enum: [Group, ServiceAccount, User]}
      groups:
      - when: self.kind == 'Group'
        fields:
          group: {required: group is required when subject kind is 'Group'}
          group.name: {required: true}
      - when: self.kind == 'User'
        fields:
          user: {required: user is required when subject kind is 'User'}
          user.name: {required: true}
      - when: self.kind == 'ServiceAccount'
        fields:
          serviceAccount: {required: serviceAccount is required when subject kind is 'ServiceAccount'}
          serviceAccount.namespace: {required: must specify namespace for service account, format: dns1123Label}
          serviceAccount.name: {when: self != '*', required: true, format: dns1123Subdomain}
      - when: self.kind in ['ServiceAccount', 'User']
        fields:
          group: {forbidden: group is forbidden when subject kind is not 'Group'}
      - when: self.kind in ['Group', 'ServiceAccount']
        fields:
          user: {forbidden: user is forbidden when subject kind is not 'User'}
      - when: self.kind in ['Group', 'User']
        fields:
          serviceAccount: {forbidden: serviceAccount is forbidden when subject kind is not 'ServiceAccount'}

    verbs:
      inputs: {}
      required: verbs must contain at least one value
      use: {validating-webhook-configuration/loneWildcard: {others: verbs}}
      variables:
        known: "['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'proxy', 'update', 'watch']"
      rules:
      - rule: "'*' in self || sets.contains(variables.known, self)"
        reason: NotSupported
        valueExpression: self
        messageExpression: "'supported values: ' + variables.known.map(verb, strings.quote(verb)).join(', ')"

    resourceRule:
      fields:
        verbs: {use: verbs}
        apiGroups:
          required: resource rules must supply at least one api group
          use: {validating-webhook-configuration/loneWildcard: {others: api groups}}
        resources:
          required: resource rules must supply at least one resource
          use: {validating-webhook-configuration/loneWildcard: {others: resources}}
        namespaces:
          use: {validating-webhook-configuration/loneWildcard: {others: namespaces}}
          groups:
          - when: "!('*' in self)"
            fields:
              '[*]':
                rules:
                - messageExpression: |
                    format.dns1123Label().validate(self).orValue([]).map(fault,
                      "each member of this list must be '*' or a DNS-1123 label; " + fault)
      groups:
      - when: '!self.?clusterScope.orValue(false)'
        fields:
          namespaces: {required: resource rules that are not cluster scoped must supply at least one namespace}

    nonResourceRule:
      fields:
        verbs: {use: verbs}
        nonResourceURLs:
          required: nonResourceURLs must contain at least one value
          use: {validating-webhook-configuration/loneWildcard: {others: non-resource URLs}}
          groups:
          - when: "!('*' in self)"
            fields:
              '[*]':
                rules:
                - messageExpression: |
                    self == '' ? ['must not be empty'] :
                    !self.startsWith('/') ? ['must start with slash'] :
                    self.contains(' ') ? ['must not contain white-space'] :
                    self.contains('//') ? ['must not contain double slash'] :
                    self.contains('*') && !self.matches(r'^[^*]*/\*$') ? ['wildcard can only do suffix matching'] : []

    mandatory:
      description: The two schemas that every server has can only be as it makes them.
      variables:
        isExempt: variables.name == 'exempt'
        groups: "variables.isExempt ? ['system:masters'] : ['system:unauthenticated', 'system:authenticated']"
      rules:
      - rule: |
          self.matchingPrecedence == (variables.isExempt ? 1 : 10000) &&
          self.priorityLevelConfiguration.name == variables.name &&
          self.?distinguisherMethod.type == (variables.isExempt ? optional.none() : optional.of('ByUser')) &&
          size(self.?rules.orValue([])) == 1 && self.rules.all(rule,
            rule.?subjects.orValue([]).map(subject, dyn(subject)) ==
              variables.groups.map(name, dyn({'kind': dyn('Group'), 'group': dyn({'name': name})})) &&
            size(rule.?resourceRules.orValue([])) == 1 && rule.resourceRules.all(one, has(one.clusterScope) && one.clusterScope &&
              [one.?verbs, one.?apiGroups, one.?resources, one.?namespaces].all(list, list.orValue([]) == ['*'])) &&
            size(rule.?nonResourceRules.orValue([])) == 1 && rule.nonResourceRules.all(one,
              [one.?verbs, one.?nonResourceURLs].all(list, list.orValue([]) == ['*'])))
        messageExpression: "\"spec of '%s' must equal the fixed value\".format([variables.name])"
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: flow-schema-v1beta3}
spec:
  targets:
  - {group: flowcontrol.apiserver.k8s.io, kind: FlowSchema, versions: [v1beta3]}
  deprecationWarning: flowcontrol.apiserver.k8s.io/v1beta3 FlowSchema is deprecated in v1.29+, unavailable in v1.32+
