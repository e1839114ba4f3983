apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-disruption-budget}
spec:
  targets:
  - {group: policy, kind: PodDisruptionBudget}
  relax: [required, enum, listKeys]
  during: [create, update]
  fields:
    spec:
      rules:
      - rule: '!has(self.minAvailable) || !has(self.maxUnavailable)'
        valueExpression: self
        message: minAvailable and maxUnavailable cannot be both set
      fields:
        minAvailable, maxUnavailable: {use: workload/intOrPercent}
        selector: {use: workload/tolerantSelector}
        unhealthyPodEvictionPolicy: {enum: [AlwaysAllow, IfHealthyBudget]}
