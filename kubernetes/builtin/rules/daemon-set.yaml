apiVersion: kcel/v1
kind: RuleSet
metadata: {name: daemon-set}
spec:
  targets:
  - {group: apps, kind: DaemonSet}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers

  fields:
    spec:
      use: workload/selectsTemplate
      fields:
        minReadySeconds: {minimum: 0}
        revisionHistoryLimit: {default: 10, minimum: 0}
        selector:
          immutable: true
          use: [workload/tolerantSelector, {workload/selectsSome: {kind: "'daemonset'"}}]
        template: {use: pod/template}
        template.spec: {use: {workload/runsForever: {kind: DaemonSet}}}
        updateStrategy:
          rules:
          - rule: self.type in ['RollingUpdate', 'OnDelete']
            fieldPath: .type
            reportAs: ^updateStrategy
            reason: NotSupported
            valueExpression: self
            message: 'supported values: "RollingUpdate", "OnDelete"'
          fields:
            type: {default: RollingUpdate}
          groups:
          - when: self.type == 'RollingUpdate'
            fields:
              rollingUpdate: {default: {}, use: rollingUpdate}
          - when: self.type == 'OnDelete'
            fields:
              rollingUpdate.maxUnavailable, rollingUpdate.maxSurge: {default: 0}

  groups:
  - use: templateGeneration

  definitions:
    templateGeneration:
      description: The server counts the versions of the template in an annotation.
      variables:
        written: oldSelf.orValue(self).metadata.?annotations[?'deprecated.daemonset.template.generation'].orValue('0')
        changes: "oldSelf.orValue(self).spec.template == self.spec.template ? 0 : 1"
      fields:
        metadata:
          computedDefaults: {annotations: "{'deprecated.daemonset.template.generation': '0'}"}
        metadata.annotations:
          groups:
          - when: self['deprecated.daemonset.template.generation'].matches(r'^[+-]?0*\d{1,18}$')
            set:
              deprecated.daemonset.template.generation: string(math.greatest(int(variables.written), 1) + variables.changes)
        metadata.annotations['deprecated.daemonset.template.generation']: {pattern: '^[+-]?\d+$'}

    rollingUpdate:
      variables:
        # Text that is no number counts as 0.
        nonZero: |
          [self.maxUnavailable, self.maxSurge].filter(amount, string(amount).matches(r'^(0*[1-9]\d*%|[+-]?0*[1-9]\d*)$'))
      fields:
        maxUnavailable: {default: 1, use: workload/intOrPercent}
        maxSurge: {default: 0, use: workload/intOrPercent}
      rules:
      - {rule: size(variables.nonZero) > 0, fieldPath: .maxUnavailable, reason: Required, message: cannot be 0 when maxSurge is 0}
      - {rule: size(variables.nonZero) < 2, fieldPath: .maxSurge, message: may not be set when maxUnavailable is non-zero}
