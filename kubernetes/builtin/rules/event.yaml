# An Event, which two groups serve under different field names. Errors use those of the core group.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: event}
spec:
  targets:
  - {kind: Event}
  relax: [required, enum, listKeys]
  during: [create, update]
  use: common

  variables:
    regarding: self.involvedObject
    controller: self.?reportingComponent.orValue('')
    controllerField: "'reportingComponent'"
    note: self.?message.orValue('')

  definitions:
    common:
      variables:
        home: self.metadata.namespace
        subject: variables.regarding.?namespace.orValue('')
        hasTime: has(self.eventTime)
      rules:
      - rule: |
          variables.subject == '' ? variables.home == 'default' || variables.hasTime && variables.home == 'kube-system' :
          variables.hasTime || variables.subject == variables.home
        reportAs: involvedObject.namespace
        valueExpression: variables.subject
        message: does not match event.namespace
      - messageExpression: format.dns1123Subdomain().validate(variables.home)
        reportAs: namespace
        valueExpression: variables.home
      groups:
      - when: variables.hasTime
        rules:
        - {rule: variables.controller != '', fieldExpression: variables.controllerField, reason: Required}
        - messageExpression: format.qualifiedName().validate(variables.controller)
          fieldExpression: variables.controllerField
          valueExpression: variables.controller
        - rule: size(bytes(variables.note)) <= 1024
          reportAs: message
          valueExpression: "''"
          message: can have at most 1024 characters
        fields:
          action, reason, reportingInstance:
            required: true
            rules:
            - {rule: size(bytes(self)) <= 128, valueExpression: "''", message: can have at most 128 characters}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: events-event}
spec:
  targets:
  - {group: events.k8s.io, kind: Event}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, event/common]

  variables:
    regarding: self.regarding
    controller: self.?reportingController.orValue('')
    controllerField: "'reportingController'"
    note: self.?note.orValue('')

  fields:
    series:
      ratchet: true
      rules:
      - {rule: self.count >= 2, fieldPath: .count, valueExpression: "''", message: should be at least 2}
      - {rule: has(self.lastObservedTime), fieldPath: .lastObservedTime, reason: Required}

  groups:
  - during: [create]
    rules:
    - rule: self.?type.orValue('') in ['Normal', 'Warning']
      fieldPath: .type
      valueExpression: "''"
      messageExpression: "'has invalid value: ' + self.?type.orValue('')"
    fields:
      eventTime: {required: true}
      deprecatedCount: {reportAs: ^count, use: unset}
      deprecatedFirstTimestamp: {reportAs: ^firstTimestamp, use: unset}
      deprecatedLastTimestamp: {reportAs: ^lastTimestamp, use: unset}
      deprecatedSource: {when: has(self.component) || has(self.host), reportAs: ^source, use: unset}
  - during: [update]
    fields:
      action, eventTime, reason, related, reportingController, reportingInstance, type: {immutable: true}
      deprecatedCount: {reportAs: ^count, immutable: true}
      deprecatedFirstTimestamp: {reportAs: ^firstTimestamp, immutable: true}
      deprecatedLastTimestamp: {reportAs: ^lastTimestamp, immutable: true}
      deprecatedSource: {reportAs: ^source, immutable: true}
      note: {reportAs: ^message, immutable: true}
      regarding: {reportAs: ^involvedObject, immutable: true}

  definitions:
    unset:
      rules:
      - {valueExpression: "''", message: needs to be unset}
