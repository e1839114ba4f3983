apiVersion: kcel/v1
kind: RuleSet
metadata: {name: priority-level-configuration}
spec:
  targets:
  - {group: flowcontrol.apiserver.k8s.io, kind: PriorityLevelConfiguration}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  variables:
    name: self.metadata.?name.orValue('')
  fields:
    spec:
      fields:
        type:
          enum: [Exempt, Limited]
          groups:
          - when: (self == 'Exempt') != (variables.name == 'exempt')
            groups:
            - {until: '1.33', rules: [{message: type must be 'Exempt' if and only if name is 'exempt'}]}
            - {since: '1.34', rules: [{message: must be 'Exempt' if and only if `name` is 'exempt'}]}
        exempt.nominalConcurrencyShares, exempt.lendablePercent, limited.lendablePercent: {default: 0}
        limited.nominalConcurrencyShares: {default: 30}
        limited.limitResponse.queuing:
          set:
            handSize: 'self.handSize == 0 ? 8 : self.handSize'
            queues: 'self.queues == 0 ? 64 : self.queues'
            queueLengthLimit: 'self.queueLengthLimit == 0 ? 50 : self.queueLengthLimit'
      groups:
      - when: self.type == 'Exempt'
        fields:
          exempt: {use: shares}
          limited: {forbidden: must be nil if the type is not Limited}
      - when: self.type == 'Limited'
        fields:
          exempt: {forbidden: must be nil if the type is Limited}
          limited: {required: must not be empty when type is Limited, use: [shares, limited]}
      # The two levels that every server has.
      - when: variables.name == 'exempt'
        rules:
        - rule: self.type == 'Exempt' && !has(self.limited)
          message: spec of 'exempt' except the 'spec.exempt' field must equal the fixed value
      - when: variables.name == 'catch-all'
        rules:
        - rule: |
            self.type == 'Limited' && !has(self.exempt) && has(self.limited) &&
            self.limited.nominalConcurrencyShares == 5 && self.limited.lendablePercent == 0 &&
            !has(self.limited.borrowingLimitPercent) &&
            self.limited.limitResponse.type == 'Reject' && !has(self.limited.limitResponse.queuing)
          message: spec of 'catch-all' must equal the fixed value

  definitions:
    shares:
      fields:
        lendablePercent: {minimum: 0, maximum: 100}
        nominalConcurrencyShares:
          rules:
          - {rule: self >= 0, message: must be a non-negative integer}

    limited:
      fields:
        borrowingLimitPercent:
          rules:
          - {rule: self >= 0, message: 'if specified, must be a non-negative integer'}
        limitResponse:
          fields:
            type: {enum: [Queue, Reject]}
          groups:
          - when: self.type == 'Reject'
            fields:
              queuing: {forbidden: must be nil if limited.limitResponse.type is not Limited}
          - when: self.type == 'Queue'
            fields:
              queuing: {required: must not be empty if limited.limitResponse.type is Limited, use: queuing}

    queuing:
      variables:
        # The most queues from which a hand of 2, 3, ... 15 can be dealt with 60 bits: 2^(60 / size).
        mostQueues: '[1073741824, 1048576, 32768, 4096, 1024, 380, 181, 101, 64, 43, 32, 24, 19, 16]'
      fields:
        handSize, queues, queueLengthLimit:
          rules:
          - {rule: self > 0, message: must be positive}
      rules:
      - {rule: self.queues <= 10000000, fieldPath: .queues, message: must not be greater than 10000000}
      - rule: self.handSize <= 0 || self.handSize <= self.queues
        fieldPath: .handSize
        messageExpression: "'should not be greater than queues (%d)'.format([self.queues])"
      - rule: self.handSize <= 1 || self.handSize > self.queues || self.queues <= variables.mostQueues[?self.handSize - 2].orValue(0)
        fieldPath: .handSize
        messageExpression: |
          'required entropy bits of deckSize %d and handSize %d should not be greater than 60'.format([self.queues, self.handSize])
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: priority-level-configuration-v1beta3}
spec:
  targets:
  - {group: flowcontrol.apiserver.k8s.io, kind: PriorityLevelConfiguration, versions: [v1beta3]}
  deprecationWarning: flowcontrol.apiserver.k8s.io/v1beta3 PriorityLevelConfiguration is deprecated in v1.29+, unavailable in v1.32+
  groups:
  - when: "!self.metadata.?annotations[?'flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares'].hasValue()"
    fields:
      spec.limited:
        set: {nominalConcurrencyShares: 'self.nominalConcurrencyShares == 0 ? 30 : self.nominalConcurrencyShares'}
