apiVersion: kcel/v1
kind: RuleSet
metadata: {name: controller-revision}
spec:
  targets:
  - {group: apps, kind: ControllerRevision}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  fields:
    metadata.generateName: {during: [update], format: dns1123SubdomainPrefix}
    revision: {minimum: 0}
    data: {immutable: true}
  groups:
  - during: [create]
    rules:
    - {rule: has(dyn(self).data), fieldPath: .data, reason: Required, message: data is mandatory}
    - rule: type(dyn(self).?data.orValue({})) == map
      fieldPath: .data
      reason: Required
      message: data must be a valid JSON object
  # `immutable` takes an empty object for an absent one.
  - during: [update]
    rules:
    - rule: has(dyn(self).data) || dyn(oldSelf).?data != optional.of(dyn({}))
      fieldPath: .data
      valueExpression: 'null'
      message: field is immutable
