# The spec of a Job, or of a CronJob's template for Jobs.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: job-spec}
spec:
  definitions:
    spec:
      inputs: {warns: null}
      variables:
        job: self
        mode: self.?completionMode.orValue('NonIndexed')
      fields:
        parallelism, completions, activeDeadlineSeconds, backoffLimit, ttlSecondsAfterFinished: {minimum: 0}
        backoffLimitPerIndex, maxFailedIndexes: {minimum: 0}
        completionMode: {enum: [NonIndexed, Indexed]}
        managedBy:
          groups:
          - {when: self == '', required: true}
          - {when: self != '', maxLength: 63, use: core/domainPrefixedPath}
        podFailurePolicy: {use: podFailurePolicy}
        scheduling: {droppedWithout: WorkloadWithJob}
        template: {use: {pod/template: {warns: variables.warns}}}
        template.spec.restartPolicy:
          rules:
          - {rule: self != 'Always', reason: Required, message: 'valid values: "OnFailure", "Never"'}
          groups:
          - {when: self != 'Always', enum: [OnFailure, Never]}
        podReplacementPolicy:
          groups:
          - {when: has(variables.job.podFailurePolicy), enum: [Failed]}
          - {when: '!has(variables.job.podFailurePolicy)', enum: [Failed, TerminatingOrFailed]}
        successPolicy:
          rules:
          - {rule: variables.mode == 'Indexed', valueExpression: self, message: requires indexed completion mode}
      groups:
      - {when: variables.mode == 'Indexed', use: indexed}
      - fields:
          backoffLimitPerIndex, maxFailedIndexes:
            rules:
            - {rule: variables.mode != 'NonIndexed', message: requires indexed completion mode}
          maxFailedIndexes:
            rules:
            - rule: has(variables.job.backoffLimitPerIndex)
              reportAs: ^backoffLimitPerIndex
              reason: Required
              message: when maxFailedIndexes is specified

    indexed:
      variables:
        isLarge: self.?completions.orValue(0) > 100000
      rules:
      - rule: '!variables.isLarge || self.?parallelism.orValue(0) <= 10000 || !variables.warns'
        severity: Warning
        message: >-
          In Indexed Jobs with a number of completions higher than 10^5 and a parallelism higher than 10^4,
          Kubernetes might not be able to track completedIndexes when a big number of indexes fail
      fields:
        completions: {required: when completion mode is Indexed}
        parallelism:
          rules:
          - {rule: self <= 100000, message: must be less than or equal to 100000 when completion mode is Indexed}
        maxFailedIndexes:
          maximum: 100000
          rules:
          - {rule: 'self <= variables.job.?completions.orValue(self)', message: must be less than or equal to completions}
        successPolicy: {use: successPolicy}
      groups:
      - when: variables.isLarge && has(self.backoffLimitPerIndex)
        fields:
          maxFailedIndexes: {required: must be specified when completions is above 100000}
          parallelism, maxFailedIndexes:
            rules:
            - rule: self <= 10000
              message: must be less than or equal to 10000 when completions are above 100000 and used with backoff limit per index

    podFailurePolicy:
      set: {rules: 'size(self.?rules.orValue([])) > 0 ? self.?rules : optional.none()'}
      variables:
        pod: variables.job.template.spec
      rules:
      - rule: variables.pod.restartPolicy != 'OnFailure'
        reportAs: ^template.spec.restartPolicy
        valueExpression: variables.pod.restartPolicy
        message: only "Never" is supported when podFailurePolicy is specified
      fields:
        rules: {maxItems: 20}
        rules[*]:
          rules:
          - rule: has(self.onExitCodes) || has(self.onPodConditions)
            message: specifying one of OnExitCodes and OnPodConditions is required
          - rule: '!has(self.onExitCodes) || !has(self.onPodConditions)'
            message: specifying both OnExitCodes and OnPodConditions is not supported
          fields:
            action:
              required: 'valid values: ["Count" "FailIndex" "FailJob" "Ignore"]'
              enum: [Count, FailIndex, FailJob, Ignore]
              rules:
              - rule: self != 'FailIndex' || has(variables.job.backoffLimitPerIndex)
                message: requires the backoffLimitPerIndex to be set
            name: {droppedWithout: PodFailurePolicyName}
            onExitCodes: {use: onExitCodes}
            onPodConditions: {maxItems: 20}
            onPodConditions[*]:
              groups:
              - {since: '1.34', use: conditionDefault}
              fields:
                type: {format: qualifiedName}
                status: {required: 'valid values: ["False" "True" "Unknown"]', enum: ['False', 'True', Unknown]}

    conditionDefault:
      set: {status: "self.status == '' ? 'True' : self.status"}

    onExitCodes:
      variables:
        operator: self.operator
      rules:
      - {rule: has(self.values), fieldPath: .values, valueExpression: 'null', message: at least one value is required}
      fields:
        operator: {required: 'valid values: ["In" "NotIn"]', enum: [In, NotIn]}
        containerName:
          rules:
          - rule: '[variables.pod.?containers, variables.pod.?initContainers].exists(list, list.orValue([]).exists(c, c.name == self))'
            message: must be one of the container or initContainer names in the pod template
        values:
          maxItems: 255
          unique: true
          rules:
          - {rule: size(self) > 0, valueExpression: self, message: at least one value is required}
          - {rule: self.isSorted(), valueExpression: self, message: must be ordered}
        values[*]:
          rules:
          - {rule: self != 0 || variables.operator != 'In', message: must not be 0 for the In operator}

    successPolicy:
      fields:
        rules: {required: at least one rules must be specified when the successPolicy is specified, maxItems: 20}
        rules[*]:
          rules:
          - rule: has(self.succeededCount) || has(self.succeededIndexes)
            reason: Required
            message: at least one of succeededCount or succeededIndexes must be specified
          fields:
            succeededIndexes: {maxLength: 65536}
            succeededCount:
              minimum: 0
              rules:
              - rule: self <= variables.job.?completions.orValue(self)
                messageExpression: "'must be less than or equal to %d (the number of specified completions)'.format([variables.job.completions])"
          groups:
          - {when: has(self.succeededIndexes) && has(variables.job.completions), use: succeededIndexes}

    succeededIndexes:
      description: For a rule with a list of intervals, such as "0,2-4".
      variables:
        text: self.succeededIndexes
        indexes: variables.text.replace('-', ',').split(',').map(index, int(index))
        isValid: |
          variables.text == '' ||
          variables.text.matches(r'^\+?\d+([,-]\+?\d+)*$') && !variables.text.matches(r'-[^,]*-|[1-9]\d{18}') &&
          variables.indexes.isSorted() && variables.indexes.isUnique() &&
          variables.indexes[size(variables.indexes) - 1] < variables.job.completions
        count: |
          variables.text == '' || !variables.isValid ? 0 :
          size(variables.indexes) +
          variables.text.findAll(r'\d+-[^,]+').map(range, int(range.split('-')[1]) - int(range.split('-')[0]) - 1).sum()
      rules:
      - rule: '!has(self.succeededCount) || self.succeededCount <= variables.count'
        fieldPath: .succeededCount
        messageExpression: |
          'must be less than or equal to %d (the number of indexes in the specified succeededIndexes field)'.format([variables.count])
      groups:
      - when: '!variables.isValid'
        variables:
          intervals: variables.text.split(',').map(interval, interval.split('-'))
          numbers: |
            variables.intervals.map(ends, ends.map(end, end.matches(r'^\+?0*\d{1,18}$') ? int(end) : -1))
          faults: |
            variables.intervals.transformList(i, ends, cel.bind(numbers, variables.numbers[i],
              size(ends) > 2 ?
                ["the fragment %s violates the requirement that an index interval can have at most two parts separated by '-'".format(
                  [strings.quote(ends.join('-'))])] :
              ends.transformList(j, end, numbers[j] < 0 || numbers[j] >= variables.job.completions,
                (numbers[j] < 0 ? 'cannot convert string to integer for index: ' : 'too large index: ') + strings.quote(end)) +
              [numbers, i == 0 ? [] : [variables.numbers[i - 1].max(), numbers[0]]].map(pair, size(pair) == 2 && pair[0] >= pair[1],
                'non-increasing order, previous: %d, current: %d'.format(pair)))).flatten()
        rules:
        - fieldPath: .succeededIndexes
          messageExpression: "'error parsing succeededIndexes: ' + variables.faults[0]"
