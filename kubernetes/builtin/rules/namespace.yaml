# A Namespace.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: namespace}
spec:
  targets:
  - {kind: Namespace}
  nameFormat: dns1123Label
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers

  fields:
    metadata.generateName: {during: [update], format: dns1123LabelPrefix}
    metadata:
      # The label of a generated name is added too late to be checked.
      when: has(self.name) && !(has(self.generateName) && format.labelValue().validate(self.name).hasValue())
      variables:
        name: self.name
      set:
        labels: self.?labels.orValue({'kubernetes.io/metadata.name':self.name})
      fields:
        labels:
          set: {kubernetes.io/metadata.name: variables.name}
    metadata.generateName: {during: [update], format: dns1123LabelPrefix}

    spec:
      groups:
      - during: [create]
        when: "!('kubernetes' in self.?finalizers.orValue([]))"
        set:
          finalizers: self.?finalizers.orValue([]) + ['kubernetes']
      - description: Only the subresource `finalize` changes them.
        during: [update]
        set:
          finalizers: oldSelf.?finalizers
      fields:
        finalizers[*]:
          reportAs: ^
          format: qualifiedName
          use: core/finalizer
