apiVersion: kcel/v1
kind: RuleSet
metadata: {name: token-review}
spec:
  targets:
  - {group: authentication.k8s.io, kind: TokenReview}
  relax: [required, enum, listKeys]
  during: [create]
  rules:
  - rule: has(self.spec.token)
    fieldPath: .spec.token
    reason: BadRequest
    message: token is required for TokenReview in authentication
