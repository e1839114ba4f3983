# Files like this one are out in the world, so it must keep working as it is. Never change it.
apiVersion: kcel/v1
kind: RuleTest
rules: [rules]
extensions: true
cases:
- name: relax, scope, default and computedDefaults
  object: shop.yaml
  patch: {metadata: {namespace: Dropped From A Cluster Object}}
  expect: allowed

- name: nameFormat
  object: shop.yaml
  patch: {metadata: {name: a.b}}
  expect: {errors: [{field: metadata.name, reason: FieldValueInvalid}]}

- name: required, forbidden and enum
  object: shop.yaml
  patch: {metadata: {labels: {example.com/tier: db}}, spec: {owner: null, legacy: a}}
  expect:
    errors:
    - {field: "metadata.labels[example.com/tier]", reason: FieldValueNotSupported}
    - {field: spec.legacy, reason: FieldValueForbidden, message: use title}
    - {field: spec.owner, reason: FieldValueRequired, message: say who}
    - {field: spec.title, reason: FieldValueRequired}

- name: pattern, maxLength and maximum
  object: shop.yaml
  patch: {spec: {owner: Josephine, replicas: 10}}
  expect:
    errors:
    - {field: spec.owner, message: "^[a-z]+$"}
    - {field: spec.title, reason: FieldValueTooLong}
    - {field: spec.replicas, reason: FieldValueInvalid}

- name: minimum and maxItems
  object: shop.yaml
  patch: {spec: {replicas: -1, ports: [{number: 1}, {number: 2}, {number: 3}, {number: 4}]}}
  expect:
    errors:
    - {field: spec.replicas, reason: FieldValueInvalid}
    - {field: spec.ports, reason: FieldValueTooMany}

- name: when, parameters, format, passed and reportAs
  object: shop.yaml
  patch: {spec: {open: true, ports: [{name: -web, number: 1}]}}
  expect:
    errors:
    - {field: spec.replicas, message: "Invalid value: 2: must be at least 3 replicas"}
    - {field: "spec.ports[0].label", message: must not begin or end with a hyphen}
    - {field: spec.open, message: needs a sound port}

- name: forEach, key and fieldPath
  object: shop.yaml
  patch: {spec: {ports: [{number: 80}, {number: 80}]}}
  expect:
    errors:
    - {field: "spec.ports[1].number", reason: FieldValueDuplicate, message: "Duplicate value: 80"}
    - {field: "spec.ports[1].number", reason: FieldValueForbidden, message: only the first}

- name: immutable, during and severity
  old: shop.yaml
  patch: {spec: {owner: al, replicas: 1}}
  request: {operation: UPDATE}
  expect:
    errors: [{field: spec.owner, message: immutable}]
    warnings: [is scaled down]

- name: the status subresource
  old: shop.yaml
  patch: {status: {phase: Lost}}
  request: {subresource: status}
  expect: {errors: [{field: status.phase, reason: FieldValueNotSupported}]}

- name: added keywords of a CRD
  object: shop.yaml
  patch: {spec: {folder: /srv/../etc}}
  expect: {errors: [{field: spec.folder, message: must be under /srv}]}

- name: who asks
  object: &settings {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
  request: {operation: DELETE, namespace: trial, user: jo, groups: [staff]}
  expect: allowed

- name: someone else
  object: *settings
  request: {operation: DELETE}
  expect: denied
