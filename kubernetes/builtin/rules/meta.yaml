# The types of k8s.io/apimachinery that many kinds hold.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: meta}
spec:
  definitions:
    labels:
      inputs: {}
      fields:
        '[*]': {reportAs: ^, format: labelValue}
      groups:
      - when: self.exists(key, format.qualifiedName().validate(key).hasValue())
        fields:
          '[*]':
            key: key
            reportAs: ^
            rules:
            - {messageExpression: format.qualifiedName().validate(variables.key), valueExpression: variables.key}

    annotations:
      inputs: {}
      rules:
      - rule: self.transformList(key, value, size(bytes(key)) + size(bytes(value))).sum() <= 262144
        reason: TooLong
        message: may not be more than 262144 bytes
      fields:
        '[*]':
          key: key
          reportAs: ^
          rules:
          - {messageExpression: format.qualifiedName().validate(variables.key.lowerAscii()), valueExpression: variables.key}

    claimMetadata:
      description: That of a template for a claim, which has only labels and annotations.
      inputs: {}
      givenEmpty: empty
      rules:
      - forEach: variables.empty.filter(field, field in ['finalizers', 'ownerReferences', 'managedFields'])
        fieldExpression: item
        reason: Forbidden
        message: cannot be set
      fields:
        labels: {use: labels}
        annotations: {use: annotations}
        name, generateName, namespace, selfLink, resourceVersion, generation: {forbidden: &unset cannot be set}
        creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds: {forbidden: *unset}
        finalizers, ownerReferences, managedFields: {forbidden: *unset}
        uid: {reportAs: ^uID, forbidden: *unset}

    generateNameOnUpdate:
      description: For a kind that checks all of the metadata again.
      during: [update]
      fields:
        metadata.generateName: {format: dns1123SubdomainPrefix}

    formerGenerateNameOnUpdate: {until: '1.33', use: generateNameOnUpdate}

    labelSelector:
      # A stored object that has an invalid value may often keep it.
      inputs: {checksValues: true}
      fields:
        matchLabels: {use: labels}
        matchExpressions[*]:
          rules:
          - rule: self.operator in ['In', 'NotIn', 'Exists', 'DoesNotExist']
            fieldPath: .operator
            message: not a valid selector operator
          fields:
            key: {format: qualifiedName}
            values[*]: {when: variables.checksValues, format: labelValue}
          use: operands

    operands:
      description: For a selector's requirement.
      groups:
      - when: self.operator in ['In', 'NotIn']
        fields:
          values: {required: must be specified when `operator` is 'In' or 'NotIn'}
      - when: self.operator in ['Exists', 'DoesNotExist']
        fields:
          values: {forbidden: may not be specified when `operator` is 'Exists' or 'DoesNotExist'}
