# The subresource through which a Pod gets ephemeral containers. Its own rules check each of them.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-ephemeral-containers}
spec:
  targets:
  - {kind: Pod}
  subresources: {ephemeralcontainers: spec.ephemeralContainers}
  during: [ephemeralcontainers]
  groups:
  - when: self.metadata.?annotations[?'kubernetes.io/config.mirror'].hasValue()
    rules:
    - {reportAs: '[]', reason: Forbidden, message: static pods do not support ephemeral containers}
  - when: "!self.metadata.?annotations[?'kubernetes.io/config.mirror'].hasValue()"
    fields:
      spec:
        variables:
          kept: self.?ephemeralContainers.orValue([])
        rules:
        - forEach: oldSelf.?ephemeralContainers.orValue([])
          rule: item in variables.kept
          fieldPath: .ephemeralContainers
          reason: Forbidden
          messageExpression: |
            'existing ephemeral containers "%s" may not be %s'.format([item.name,
              variables.kept.exists(one, one.name == item.name) ? 'changed' : 'removed\n'])
