apiVersion: kcel/v1
kind: RuleSet
metadata: {name: resource-claim-template}
spec:
  targets:
  - {group: resource.k8s.io, kind: ResourceClaimTemplate}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  fields:
    spec: {immutable: true}
    spec.metadata: {use: meta/claimMetadata}
    spec.spec: {use: resource-claim/spec}
