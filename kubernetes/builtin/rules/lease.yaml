apiVersion: kcel/v1
kind: RuleSet
metadata: {name: lease}
spec:
  targets:
  - {group: coordination.k8s.io, kind: Lease}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  fields:
    spec.leaseDurationSeconds: {exclusiveMinimum: 0}
    spec.leaseTransitions: {minimum: 0}
    spec.strategy, spec.preferredHolder: {droppedWithout: CoordinatedLeaderElection}
