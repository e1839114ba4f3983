apiVersion: kcel/v1
kind: RuleSet
metadata:
  name: databases
spec:
  targets:
  - {group: example.com, kind: Database}
  variables:
    isAdmin: "'dba' in request.userInfo.groups"
  fields:
    spec:
      during: [create]
      computedDefaults:
        owner: request.userInfo.username
        storageClass: "self.replicas > 1 ? 'local' : 'replicated'"
    spec.owner:
      required: true
      ratchet: true
      rules:
      - rule: self == request.userInfo.username || variables.isAdmin
        reason: Forbidden
        message: only the group dba names another owner
    spec.storageClass:
      immutable: true
      ratchet: true
      rules:
      - rule: isStorageClass(self)
        message: there is no such storage class
  groups:
  - during: [delete]
    rules:
    - rule: self.spec.?owner == optional.of(request.userInfo.username) || variables.isAdmin
      reason: Forbidden
      message: only its owner or the group dba deletes a database
