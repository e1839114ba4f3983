apiVersion: kcel/v1
kind: RuleSet
metadata: {name: cron-job}
spec:
  targets:
  - {group: batch, kind: CronJob}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers

  fields:
    metadata.name:
      during: [create]
      use: workload/podNamePrefix
      rules:
      # The name of each Job is 11 characters longer.
      - {rule: size(bytes(self)) <= 52, message: must be no more than 52 characters}
    spec:
      variables:
        isChanged: oldSelf != optional.of(self)
        hasTimeZone: has(self.timeZone)
      fields:
        concurrencyPolicy: {default: Allow, enum: [Allow, Forbid, Replace]}
        suspend: {default: false}
        successfulJobsHistoryLimit: {default: 3, minimum: 0}
        failedJobsHistoryLimit: {default: 1, minimum: 0}
        startingDeadlineSeconds: {minimum: 0}
        timeZone: {ratchet: true, use: timeZone}
        schedule:
          required: true
          format: cronSchedule
          groups:
          - {when: self.contains('TZ'), use: zoneInSchedule}
        jobTemplate.spec:
          use: {job-spec/spec: {warns: variables.isChanged}}
          fields:
            selector:
              rules:
              - {valueExpression: self, message: '`selector` will be auto-generated'}
            manualSelector:
              rules:
              - {rule: '!self', reason: NotSupported, message: 'supported values: "nil", "false"'}

  definitions:
    zoneInSchedule:
      description: Only a stored schedule that names a zone may go on doing so.
      variables:
        didBefore: oldSelf.orValue('').contains('TZ')
      rules:
      - {rule: variables.didBefore, message: 'cannot use TZ or CRON_TZ in schedule, use timeZone field instead'}
      - rule: '!variables.didBefore || !variables.hasTimeZone'
        message: cannot use both timeZone field and TZ or CRON_TZ in schedule
      groups:
      - reportAs: ^^
        rules:
        - severity: Warning
          message: >-
            cannot use TZ or CRON_TZ in spec.spec.schedule, use timeZone instead,
            see https://kubernetes.io/docs/concepts/workloads/controllers/cron-jobs/ for more details

    timeZone:
      variables:
        # Go's loader refuses these before it looks them up.
        hasDots: self.contains('..') && self.split('/').all(part, part.matches(r'^[\w.+][\w.+-]{0,13}$') && !(part in ['.', '..']))
      rules:
      - {rule: self != '', message: timeZone must be nil or non-empty string}
      - rule: self.lowerAscii() != 'local'
        message: timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones
      - {rule: '!variables.hasDots', message: 'time: invalid location name'}
      groups:
      - {when: "!(self in ['', 'Local']) && !variables.hasDots", format: timeZone}
