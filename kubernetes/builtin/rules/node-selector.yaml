# The node selectors of Pods and volumes.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: node-selector}
spec:
  definitions:
    required:
      description: For a NodeSelector.
      inputs: {}
      variables:
        # A stored one that has an invalid label value may keep any.
        checksValues: |
          oldSelf.?nodeSelectorTerms.orValue([]).all(term,
            term.?matchExpressions.orValue([]).all(requirement,
              requirement.?values.orValue([]).all(value, !format.labelValue().validate(value).hasValue())))
      fields:
        nodeSelectorTerms: {required: must have at least one node selector term}
        nodeSelectorTerms[*]: {use: {term: {checksValues: variables.checksValues}}}

    term:
      inputs: {checksValues: true}
      fields:
        matchExpressions[*]: {use: labelRequirement}
        matchFields[*]: {use: fieldRequirement}

    labelRequirement:
      rules:
      - rule: self.operator in ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt']
        fieldPath: .operator
        message: not a valid selector operator
      fields:
        key: {format: qualifiedName}
        values[*]: {since: "1.33", when: variables.checksValues, format: labelValue}
      groups:
      - when: self.operator in ['In', 'NotIn']
        fields:
          values: {required: must be specified when `operator` is 'In' or 'NotIn'}
      - when: self.operator in ['Exists', 'DoesNotExist']
        fields:
          values: {forbidden: may not be specified when `operator` is 'Exists' or 'DoesNotExist'}
      - when: self.operator in ['Gt', 'Lt']
        rules:
        - rule: size(self.?values.orValue([])) == 1
          fieldPath: .values
          reason: Required
          message: must be specified single value when `operator` is 'Lt' or 'Gt'

    fieldRequirement:
      rules:
      - {rule: "self.operator in ['In', 'NotIn']", fieldPath: .operator, message: not a valid selector operator}
      - rule: "!(self.operator in ['In', 'NotIn']) || size(self.?values.orValue([])) == 1"
        fieldPath: .values
        reason: Required
        message: must be only one value when `operator` is 'In' or 'NotIn' for node field selector
      - {rule: self.key == 'metadata.name', fieldPath: .key, message: not a valid field selector key}
      groups:
      - when: self.key == 'metadata.name'
        fields:
          values[*]: {format: dns1123Subdomain}
