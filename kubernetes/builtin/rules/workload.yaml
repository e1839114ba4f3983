# What the kinds that make Pods from a template have in common.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: workload}
spec:
  definitions:
    podNamePrefix:
      description: For a name that the names of Pods start with.
      inputs: {}
      during: [create]
      # It is a subdomain, or else an error.
      when: size(self) > 63 || self.contains('.')
      rules:
      - severity: Warning
        messageExpression: |
          format.dns1123Label().validate(self).optMap(faults,
            'this is used in Pod names and hostnames, which can result in surprising behavior; ' +
            'a DNS label is recommended: [' + faults.join(' ') + ']')

    tolerantSelector:
      description: A selector that was stored with an invalid value may go on having one.
      inputs: {}
      use: {meta/labelSelector: {checksValues: '!oldSelf.optFlatMap(old, labelSelector.validate(old)).hasValue()'}}

    selectsSome:
      description: For a selector, which would select every Pod if it were empty.
      inputs: {kind: null}
      rules:
      - rule: has(self.matchLabels) || has(self.matchExpressions)
        valueExpression: self
        messageExpression: "'empty selector is invalid for ' + variables.kind"

    selectsTemplate:
      description: For a spec. A missing selector selects nothing, and an invalid one is not tried.
      inputs: {}
      variables:
        labels: self.template.metadata.?labels.orValue({})
      rules:
      - rule: |
          has(self.selector) &&
          (labelSelector.matches(self.selector, variables.labels) || labelSelector.validate(self.selector).hasValue())
        fieldPath: .template.metadata.labels
        valueExpression: dyn(self.template.metadata).?labels.orValue(null)
        message: '`selector` does not match template `labels`'

    runsForever:
      description: For the spec of Pods that are not meant to finish.
      parameters: {kind: null}
      fields:
        restartPolicy: {enum: [Always]}
        activeDeadlineSeconds:
          rules:
          - {reason: Forbidden, messageExpression: "'activeDeadlineSeconds in %s is not Supported'.format([variables.kind])"}

    intOrPercent:
      inputs: {mayExceedAll: false}
      when: type(self) == int || !self.matches(r'^\d?\d%$')
      rules:
      - messageExpression: |
          type(self) == int ? (self < 0 ? ['must be greater than or equal to 0'] : []) :
          format.percent().validate(self).orValue(
            variables.mayExceedAll || self.matches(r'^0*(100|\d?\d)%$') ? [] : ['must not be greater than 100%'])
