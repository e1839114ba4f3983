# A PodTemplate.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-template}
spec:
  targets:
  - {kind: PodTemplate}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  fields:
    template: {use: pod/template}
