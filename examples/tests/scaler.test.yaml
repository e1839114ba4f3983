apiVersion: kcel/v1
kind: RuleTest
rules: [../quickstart/crd.yaml]
cases:
  - name: the example is valid
    object: ../quickstart/good.yaml
    expect: allowed

  - name: the minimum is not above the maximum
    object: ../quickstart/good.yaml
    patch: {spec: {minReplicas: 99}}
    expect:
      errors:
        - field: spec.minReplicas
          message: must not be above maxReplicas

  - name: the target stays
    old: ../quickstart/good.yaml
    patch: {spec: {target: another}}
    expect:
      errors:
        - {field: spec.target, message: is immutable}
