# A LimitRange.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: limit-range}
spec:
  targets:
  - {kind: LimitRange}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]

  fields:
    metadata:
      description: This stands for the random name that the server gives.
      when: '!has(self.name)'
      set: {name: "'00000000-0000-0000-0000-000000000000'"}
    spec: {when: 'self.?limits == optional.of([])', set: {limits: optional.none()}}
    spec.limits: {unique: type}
    spec.limits[*]:
      variables:
        user: "self.type in ['Container', 'Pod'] ? 'containers' : ''"
        min: self.?min.orValue({})
        max: self.?max.orValue({})
        default: self.?default.orValue({})
      fields:
        type:
          rules:
          - messageExpression: |
              format.qualifiedName().validate(self).orValue(
                self.contains('/') || self in ['Container', 'PersistentVolumeClaim', 'Pod'] ? [] :
                ['must be a standard limit type or fully qualified'])
        max[*], min[*], maxLimitRequestRatio[*]: {use: name}
        min[*]: {use: min}
        maxLimitRequestRatio[*]: {use: ratio}
      groups:
      - when: self.type == 'Container'
        groups:
        - computedDefaults: {default: 'self.?max'}
        - computedDefaults: {defaultRequest: 'self.?default'}
        - computedDefaults: {defaultRequest: 'self.?min'}
      - when: self.type == 'Pod'
        fields:
          default, defaultRequest: {forbidden: may not be specified when `type` is 'Pod'}
      - when: self.type != 'Pod'
        fields:
          default[*], defaultRequest[*]: {use: name}
          default[*]: {use: default}
          defaultRequest[*]: {use: defaultRequest}
      - when: self.type == 'PersistentVolumeClaim'
        rules:
        - rule: "'storage' in variables.min || 'storage' in variables.max"
          reportAs: limits
          reason: Required
          message: either minimum or maximum storage value is required, but neither was provided

  definitions:
    name:
      key: name
      use: {resource-names/name: {name: variables.name, user: variables.user}}

    min:
      key: name
      rules:
      - rule: '!(variables.name in variables.max) || !quantity(self).isGreaterThan(quantity(variables.max[variables.name]))'
        messageExpression: "'min value %s is greater than max value %s'.format([self, variables.max[variables.name]])"

    default:
      key: name
      variables:
        least: variables.min[?variables.name].orValue(self)
        most: variables.max[?variables.name].orValue(self)
      rules:
      - rule: '!quantity(variables.least).isGreaterThan(quantity(self))'
        valueExpression: variables.least
        messageExpression: "'min value %s is greater than default value %s'.format([variables.least, self])"
      - rule: '!quantity(self).isGreaterThan(quantity(variables.most))'
        valueExpression: variables.most
        messageExpression: "'default value %s is greater than max value %s'.format([self, variables.most])"

    defaultRequest:
      key: name
      variables:
        least: variables.min[?variables.name].orValue(self)
        most: variables.max[?variables.name].orValue(self)
        limit: variables.default[?variables.name].orValue(self)
        overcommits: |
          (!variables.name.contains('/') || variables.name.contains('kubernetes.io/')) &&
          !variables.name.startsWith('hugepages-')
      rules:
      - rule: '!quantity(variables.least).isGreaterThan(quantity(self))'
        messageExpression: "'min value %s is greater than default request value %s'.format([variables.least, self])"
      - rule: '!quantity(self).isGreaterThan(quantity(variables.most))'
        messageExpression: "'default request value %s is greater than max value %s'.format([self, variables.most])"
      - rule: '!quantity(self).isGreaterThan(quantity(variables.limit))'
        messageExpression: "'default request value %s is greater than default limit value %s'.format([self, variables.limit])"
      - rule: variables.overcommits || quantity(self) == quantity(variables.limit)
        messageExpression: |
          'default value %s must equal to defaultRequest value %s in %s'.format([variables.limit, self, variables.name])

    ratio:
      key: name
      rules:
      - rule: "!quantity(self).isLessThan(quantity('1'))"
        messageExpression: "'ratio %s is less than 1'.format([self])"
      groups:
      - when: variables.name in variables.min && variables.name in variables.max
        variables:
          # Whole numbers, so that 300m over 100m is exactly 3.
          thousandths: |
            [self, variables.max[variables.name], variables.min[variables.name]].map(amount,
              math.round(quantity(amount).asApproximateFloat() * 1000.0))
          widest: variables.thousandths[1] / variables.thousandths[2]
        rules:
        - rule: math.isNaN(variables.widest) || variables.thousandths[0] / 1000.0 <= variables.widest
          messageExpression: |
            'ratio %s is greater than max/min = %s'.format([self,
              math.isInf(variables.widest) ? '-Inf' : '%f'.format([variables.widest]).replace(',', '')])
