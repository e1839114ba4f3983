# A PodTemplate.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-template}
spec:
  targets:
  - {kind: PodTemplate}
  nameFormat: dns1123Subdomain
  during: [create, update]
  fields:
    template: {use: pod/template}
