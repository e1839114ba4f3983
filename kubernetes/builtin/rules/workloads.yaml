# The kinds that hold a Pod's template.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: workloads}
spec:
  targets:
  - {kind: ReplicationController}
  - {group: apps, kind: DaemonSet}
  - {group: apps, kind: Deployment}
  - {group: apps, kind: ReplicaSet}
  - {group: apps, kind: StatefulSet}
  - {group: batch, kind: Job}
  during: [create, update]
  fields:
    spec.template: {use: pod/template}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: cron-job}
spec:
  targets:
  - {group: batch, kind: CronJob}
  during: [create, update]
  fields:
    spec.jobTemplate.spec.template: {use: pod/template}
