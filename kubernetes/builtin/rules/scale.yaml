# The body of the `scale` subresource. The kind that is scaled checks the count again.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: scale}
spec:
  targets:
  - {group: autoscaling, kind: Scale}
  nameFormat: dns1123Subdomain
  relax: [required]
  fields:
    spec.replicas: {minimum: 0}
