# Pod Security admission in its default configuration: no exemptions, and `privileged` where a
# Namespace has no label. Every rule set in this folder sees variables.namespaceLabels, and the
# server's minor release as variables.release.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-security}
spec:
  targets:
  - {kind: Pod}
  during: [create, update, ephemeralcontainers]
  # An update is judged only if it changes an image or adds a container.
  when: |
    oldSelf.optMap(old, [old.spec, self.spec].map(spec,
      spec.?containers.orValue([]).map(c, c.?image.orValue('')) + [''] +
      spec.?initContainers.orValue([]).map(c, c.?image.orValue('')) + [''] +
      spec.?ephemeralContainers.orValue([]).map(c, c.name + ' ' + c.?image.orValue('')).sort()
    ).isUnique()).orValue(true)
  use: {modes: {pod: dyn(self), enforces: true}}

  definitions:
    modes:
      inputs: {pod: null, enforces: false, labels: variables.namespaceLabels, release: variables.release}
      variables:
        enforce: variables.labels[?'pod-security.kubernetes.io/enforce'].orValue('privileged')
        enforceVersion: variables.labels[?'pod-security.kubernetes.io/enforce-version'].orValue('latest')
        warn: variables.labels[?'pod-security.kubernetes.io/warn']
        warnVersion: variables.labels[?'pod-security.kubernetes.io/warn-version']
      groups:
      - when: variables.enforces && variables.enforce != 'privileged'
        use: {pod-security-standards/check: {level: variables.enforce, version: variables.enforceVersion, denies: true}}
      - when: variables.warn.orValue(variables.enforce) in ['baseline', 'restricted']
        use:
          pod-security-standards/check:
            level: variables.warn.orValue(variables.enforce)
            version: "variables.warnVersion.orValue(variables.warn.hasValue() ? 'latest' : variables.enforceVersion)"
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-security-workloads}
spec:
  targets:
  - {kind: ReplicationController}
  - {group: apps, kind: DaemonSet}
  - {group: apps, kind: Deployment}
  - {group: apps, kind: ReplicaSet}
  - {group: apps, kind: StatefulSet}
  - {group: batch, kind: Job}
  during: [create, update]
  use: {pod-security/modes: {pod: dyn(self.spec.template)}}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-security-cron-job}
spec:
  targets:
  - {group: batch, kind: CronJob}
  during: [create, update]
  use: {pod-security/modes: {pod: dyn(self.spec.jobTemplate.spec.template)}}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-security-pod-template}
spec:
  targets:
  - {kind: PodTemplate}
  during: [create, update]
  use: {pod-security/modes: {pod: dyn(self.template)}}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-security-labels}
spec:
  targets:
  - {kind: Namespace}
  during: [create, update]
  ratchet: true
  fields:
    ? >-
      metadata.labels['pod-security.kubernetes.io/enforce'], metadata.labels['pod-security.kubernetes.io/audit'],
      metadata.labels['pod-security.kubernetes.io/warn']
    : rules:
      - rule: self in ['privileged', 'baseline', 'restricted']
        message: must be one of privileged, baseline, restricted
    ? >-
      metadata.labels['pod-security.kubernetes.io/enforce-version'], metadata.labels['pod-security.kubernetes.io/audit-version'],
      metadata.labels['pod-security.kubernetes.io/warn-version']
    : rules:
      - rule: self.matches(r'^(latest|v1\.(0|[1-9]\d*))$')
        message: must be "latest" or "v1.x"
