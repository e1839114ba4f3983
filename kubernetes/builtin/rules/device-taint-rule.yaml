apiVersion: kcel/v1
kind: RuleSet
metadata: {name: device-taint-rule}
spec:
  targets:
  - {group: resource.k8s.io, kind: DeviceTaintRule}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  fields:
    spec.taint: {use: resource-devices/taint}
    spec.deviceSelector:
      fields:
        driver: {use: core/csiDriver}
        device: {format: dns1123Label}
        pool:
          maxLength: 253
          rules:
          - {forEach: self.split('/'), messageExpression: format.dns1123Subdomain().validate(item), valueExpression: item}
      groups:
      - since: '1.38'
        when: has(self.all)
        rules:
        - {rule: self.all, fieldPath: .all, message: must not be equal to false}
        fields:
          driver, pool, device: {forbidden: may not be set when all is set}
