apiVersion: kcel/v1
kind: RuleSet
metadata: {name: deployment}
spec:
  targets:
  - {group: apps, kind: Deployment}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  variables:
    isNewGeneration: |
      !oldSelf.hasValue() || oldSelf.?spec != optional.of(self.spec) || oldSelf.?metadata.?annotations != self.metadata.?annotations

  fields:
    metadata.name: {use: workload/podNamePrefix}
    metadata.annotations['deprecated.deployment.rollback.to']:
      when: self != ''
      pattern: '^[+-]?\d+$'
      rules:
      - rule: "!self.matches(r'^-0*[1-9]\\d{0,17}$')"
        reportAs: ^^^spec.rollback.version
        valueExpression: int(self)
        message: must be greater than or equal to 0
    spec.scheduling: {droppedWithout: WorkloadWithDeployment}
    spec:
      use: {replica-set/spec: {warns: variables.isNewGeneration}}
      rules:
      - rule: self.progressDeadlineSeconds > self.?minReadySeconds.orValue(0)
        fieldPath: .progressDeadlineSeconds
        message: must be greater than minReadySeconds
      fields:
        progressDeadlineSeconds: {default: 600, minimum: 0}
        revisionHistoryLimit: {default: 10, minimum: 0}
        strategy:
          rules:
          - rule: self.type in ['Recreate', 'RollingUpdate']
            fieldPath: .type
            reportAs: ^strategy
            reason: NotSupported
            valueExpression: self
            message: 'supported values: "Recreate", "RollingUpdate"'
          fields:
            type: {default: RollingUpdate}
          groups:
          - when: self.type == 'Recreate'
            fields:
              rollingUpdate: {forbidden: may not be specified when strategy `type` is 'Recreate'}
          - when: self.type == 'RollingUpdate'
            fields:
              rollingUpdate: {default: {}, use: rollingUpdate}

  definitions:
    rollingUpdate:
      fields:
        maxUnavailable, maxSurge: {default: 25%}
      groups:
      - {when: "self.maxUnavailable != '25%' || self.maxSurge != '25%'", use: amounts}

    amounts:
      fields:
        maxUnavailable: {use: workload/intOrPercent}
        maxSurge: {use: {workload/intOrPercent: {mayExceedAll: true}}}
      rules:
      # Text that is no number counts as 0.
      - rule: "[self.maxUnavailable, self.maxSurge].exists(amount, string(amount).matches(r'^(0*[1-9]\\d*%|[+-]?0*[1-9]\\d*)$'))"
        fieldPath: .maxUnavailable
        message: may not be 0 when `maxSurge` is 0
