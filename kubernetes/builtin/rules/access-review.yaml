# The questions that can be put to the authorizer. None is stored.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: access-review}
spec:
  targets:
  - {group: authorization.k8s.io, kind: LocalSubjectAccessReview}
  - {group: authorization.k8s.io, kind: SelfSubjectAccessReview}
  - {group: authorization.k8s.io, kind: SubjectAccessReview}
  relax: [required, enum, listKeys]
  during: [create]
  rules:
  - rule: |
      dyn(self.metadata).all(field, field in ['__namespace__', 'creationTimestamp', 'deletionGracePeriodSeconds',
        'deletionTimestamp', 'managedFields', 'selfLink', 'uid'])
    fieldPath: .metadata
    messageExpression: "self.kind == 'LocalSubjectAccessReview' ? 'must be empty except for namespace' : 'must be empty'"
  fields:
    spec.authorizationOptions: {droppedWithout: ConditionalAuthorization}
    spec:
      rules:
      - rule: has(self.resourceAttributes) || has(self.nonResourceAttributes)
        fieldPath: .resourceAttributes
        valueExpression: 'null'
        message: exactly one of nonResourceAttributes or resourceAttributes must be specified
      - rule: '!has(self.resourceAttributes) || !has(self.nonResourceAttributes)'
        fieldPath: .nonResourceAttributes
        message: cannot be specified in combination with resourceAttributes
      fields:
        resourceAttributes.fieldSelector, resourceAttributes.labelSelector: {droppedWithout: AuthorizeWithSelectors, use: selector}
        resourceAttributes.fieldSelector.requirements[*].key: {required: must be specified}
        resourceAttributes.labelSelector.requirements[*].key: {format: qualifiedName}
        resourceAttributes.labelSelector.requirements[*].values[*]: {format: labelValue}

  definitions:
    selector:
      path: path
      rules:
      - rule: has(self.rawSelector) || has(self.requirements)
        fieldPath: .requirements
        reason: Required
        messageExpression: "'when %s is specified, requirements or rawSelector is required'.format([variables.path])"
      - rule: '!has(self.rawSelector) || !has(self.requirements)'
        fieldPath: .rawSelector
        message: may not specified at the same time as requirements
      fields:
        # An unknown operator passes.
        requirements[*]: {use: meta/operands}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: subject-access-review}
spec:
  targets:
  - {group: authorization.k8s.io, kind: LocalSubjectAccessReview}
  - {group: authorization.k8s.io, kind: SubjectAccessReview}
  during: [create]
  rules:
  - rule: has(self.spec.user) || has(self.spec.groups)
    fieldPath: .spec.user
    valueExpression: "''"
    message: at least one of user or group must be specified
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: local-subject-access-review}
spec:
  targets:
  - {group: authorization.k8s.io, kind: LocalSubjectAccessReview}
  during: [create]
  rules:
  - rule: self.spec.?resourceAttributes.optMap(one, one.?namespace.orValue('') == self.metadata.namespace).orValue(true)
    fieldPath: .spec.resourceAttributes.namespace
    valueExpression: self.spec.resourceAttributes.?namespace.orValue('')
    message: must match metadata.namespace
  fields:
    spec.nonResourceAttributes:
      rules:
      - message: disallowed on this kind of request
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: self-subject-rules-review}
spec:
  targets:
  - {group: authorization.k8s.io, kind: SelfSubjectRulesReview}
  relax: [required, enum, listKeys]
  during: [create]
  rules:
  - {rule: has(self.spec.namespace), fieldPath: .spec.namespace, reason: BadRequest, message: no namespace on request}
