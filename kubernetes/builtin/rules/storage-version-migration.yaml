apiVersion: kcel/v1
kind: RuleSet
metadata: {name: storage-version-migration}
spec:
  targets:
  - {group: storagemigration.k8s.io, kind: StorageVersionMigration}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  fields:
    spec: {immutable: true}
    spec.resource.resource: {required: true, format: dns1035Label}
    spec.resource.group: {when: self != '', format: dns1123Subdomain}
