apiVersion: kcel/v1
kind: RuleTest
rules: [policy.yaml]
cases:
- name: one replica becomes two
  object: deployment.yaml
  expect:
    stored:
      metadata: {labels: {team: shop}}
      spec: {replicas: 2}
- name: more replicas stay
  object: deployment.yaml
  patch:
  - {op: add, path: /spec/replicas, value: 5}
  expect:
    stored: {spec: {replicas: 5}}
