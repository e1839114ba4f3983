apiVersion: kcel/v1
kind: RuleSet
metadata: {name: resource-claim-template}
spec:
  targets:
  - {group: resource.k8s.io, kind: ResourceClaimTemplate}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  fields:
    spec: {immutable: true}
    spec.metadata.labels: {use: meta/labels}
    spec.metadata.annotations: {use: meta/annotations}
    spec.metadata:
      rules:
      - forEach: dyn(self).filter(field, !(field in ['labels', 'annotations']))
        fieldExpression: "item == 'uid' ? 'uID' : string(item).replace('__', '')"
        reason: Forbidden
        message: cannot be set
    spec.spec: {use: resource-claim/spec}
