apiVersion: kcel/v1
kind: RuleSet
metadata: {name: token-review}
spec:
  targets:
  - {group: authentication.k8s.io, kind: TokenReview}
  relax: [required, enum, listKeys]
  during: [create]
  fields:
    spec.token: {required: token is required for TokenReview in authentication}
