apiVersion: kcel/v1
kind: RuleSet
metadata: {name: volume-attributes-class}
spec:
  targets:
  - {group: storage.k8s.io, kind: VolumeAttributesClass}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  fields:
    driverName:
      immutable: {reason: Forbidden, message: updates to driverName are forbidden.}
      groups:
      - use: storage-class/provisioner
    parameters:
      immutable: {reason: Forbidden, message: updates to parameters are forbidden.}
      groups:
      - {required: must contain at least one key/value pair, use: storage-class/parameters}
