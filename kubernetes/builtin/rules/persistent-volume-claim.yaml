apiVersion: kcel/v1
kind: RuleSet
metadata: {name: persistent-volume-claim}
spec:
  targets:
  - {kind: PersistentVolumeClaim}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  variables:
    stored: oldSelf

  fields:
    metadata.annotations['volume.beta.kubernetes.io/storage-class']:
      rules:
      - {severity: Warning, message: deprecated since v1.8; use "storageClassName" attribute instead}
    spec:
      use: {spec: {isUpdate: variables.stored.hasValue()}}
      fields:
        volumeAttributesClassName: {droppedWithout: VolumeAttributesClass}
        resources.requests.storage, resources.limits.storage: {use: core/wholeBytes}
      groups:
      - {when: has(self.dataSource) || has(self.dataSourceRef), use: mirroredSources}

  groups:
  - {during: [update], since: '1.34', use: {updates: {mayLoseClass: true}}}
  - {during: [update], until: '1.33', use: {updates: {mayLoseClass: false}}}

  definitions:
    spec:
      description: A claim's spec, or that of a template for claims.
      # An update may keep a selector's value or a source's group that would now be refused.
      inputs: {isUpdate: false}
      rules:
      - rule: self.resources.?requests.storage.hasValue()
        fieldPath: .resources
        reportAs: resources[storage]
        reason: Required
      fields:
        accessModes: {required: at least 1 access mode is required, use: core/accessModes}
        selector: {use: {meta/labelSelector: {checksValues: '!variables.isUpdate || oldSelf != optional.of(self)'}}}
        resources.requests.storage:
          reportAs: ^^^resources[storage]
          rules:
          - {rule: sign(quantity(self)) > 0, message: must be greater than zero}
        storageClassName, volumeAttributesClassName: {when: self != '', format: dns1123Subdomain}
        volumeMode: {default: Filesystem, enum: [Block, Filesystem]}
        dataSource, dataSourceRef:
          fields:
            name, kind: {required: true}
            apiGroup: {when: self != '' && !(variables.isUpdate && oldSelf.hasValue()), format: dns1123Subdomain}
          rules:
          - rule: self.?apiGroup.orValue('') != '' || self.kind == 'PersistentVolumeClaim'
            valueExpression: self.kind
            message: must be 'PersistentVolumeClaim' when referencing the default apiGroup
        dataSourceRef.namespace: {when: self != '', format: dns1123Label}
      groups:
      - when: has(self.dataSource) && has(self.dataSourceRef)
        variables:
          isRemote: self.dataSourceRef.?namespace.orValue('') != ''
        rules:
        - rule: '!variables.isRemote'
          valueExpression: '{}'
          message: may not be specified when dataSourceRef.namespace is specified
        - rule: |
            variables.isRemote ||
            ['apiGroup', 'kind', 'name'].all(key, dyn(self.dataSource)[?key] == dyn(self.dataSourceRef)[?key])
          valueExpression: '{}'
          message: must match dataSourceRef

    mirroredSources:
      description: Each of dataSource and dataSourceRef is filled in from the other.
      variables:
        isRemote: self.?dataSourceRef.?namespace.orValue('') != ''
        # Another namespace needs CrossNamespaceVolumeDataSource, which is off.
        ref: "!variables.isRemote || oldSelf.?dataSourceRef.hasValue() ? dyn(self).?dataSourceRef : optional.none()"
        # Alone, dataSource can only name a claim or a snapshot.
        source: |
          variables.ref.hasValue() || oldSelf.?dataSource.hasValue() || oldSelf.?dataSourceRef.hasValue() ||
          [self.?dataSource.?apiGroup.orValue(''), self.?dataSource.kind.orValue('')] in
            [['', 'PersistentVolumeClaim'], ['snapshot.storage.k8s.io', 'VolumeSnapshot']]
            ? dyn(self).?dataSource : optional.none()
      set:
        dataSourceRef: variables.ref.or(variables.source)
        dataSource: |
          variables.source.or(variables.isRemote ? optional.none() :
            variables.ref.optMap(ref, dyn(ref.transformMap(key, value, key in ['apiGroup', 'kind', 'name'], value))))

    updates:
      parameters: {mayLoseClass: null}
      variables:
        old: oldSelf.value()
        isBound: oldSelf.?status.?phase.orValue('') == 'Bound'
        annotated: self.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class']
        oldAnnotated: oldSelf.?metadata.?annotations[?'volume.beta.kubernetes.io/storage-class']
        # A claim without a class may be given one: that of its annotation, if it has that.
        gainsClass: |
          !has(variables.old.spec.storageClassName) && has(self.spec.storageClassName) &&
          variables.oldAnnotated.orValue(self.spec.storageClassName) == self.spec.storageClassName
      rules:
      - rule: |
          variables.annotated.orValue('') == variables.oldAnnotated.orValue('') ||
          variables.gainsClass && !variables.annotated.hasValue()
        fieldPath: .metadata.annotations
        reportAs: metadata.annotations.volume.beta.kubernetes.io/storage-class
        valueExpression: variables.annotated.orValue('')
        message: field is immutable
      fields:
        spec:
          variables:
            size: quantity(self.resources.?requests.storage.orValue('0'))
            shrinks: variables.size.isLessThan(quantity(variables.old.spec.resources.?requests.storage.orValue('0')))
          immutable:
            except: |
              (variables.gainsClass ? ['storageClassName'] : []) +
              (has(variables.old.spec.volumeName) ? [] : ['volumeName']) +
              (variables.isBound && !has(self.resources.requests) &&
               size(variables.old.spec.resources.?requests.orValue({})) == 1 ? ['resources.requests'] : []) +
              (variables.isBound ? ['resources.requests.storage'] : []) +
              (variables.isBound && (variables.mayLoseClass || has(self.volumeAttributesClassName)) ? ['volumeAttributesClassName'] : [])
            reason: Forbidden
            message: spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims
            diff: true
          fields:
            volumeMode: {immutable: true, reportAs: ^^volumeMode}
          groups:
          - when: variables.shrinks
            featureGate: RecoverVolumeExpansionFailure
            rules:
            - rule: variables.size.isGreaterThan(quantity(variables.old.?status.?capacity.storage.orValue('0')))
              fieldPath: .resources.requests.storage
              reportAs: resources.requests.storage
              reason: Forbidden
              message: field can not be less than status.capacity
          - when: variables.shrinks
            featureGate: '!RecoverVolumeExpansionFailure'
            rules:
            - fieldPath: .resources.requests.storage
              reportAs: resources.requests.storage
              reason: Forbidden
              message: field can not be less than previous value
          - use: persistent-volume-updates/fixedClass
          - until: '1.33'
            when: has(variables.old.spec.volumeAttributesClassName) && self.?volumeAttributesClassName.orValue('') == ''
            rules:
            - rule: self.?volumeAttributesClassName == oldSelf.?volumeAttributesClassName
              fieldPath: .volumeAttributesClassName
              reason: Forbidden
              messageExpression: |
                'update from non-nil value to %s is forbidden'.format([has(self.volumeAttributesClassName) ? 'an empty string' : 'nil'])
          - since: '1.34'
            when: variables.old.?status.?currentVolumeAttributesClassName.hasValue() && self.?volumeAttributesClassName.orValue('') == ''
            rules:
            - rule: self.?volumeAttributesClassName == oldSelf.?volumeAttributesClassName
              fieldPath: .volumeAttributesClassName
              reason: Forbidden
              messageExpression: |
                'update to %s is forbidden when status.currentVolumeAttributesClassName is not nil'.format(
                  [has(self.volumeAttributesClassName) ? 'empty string' : 'nil'])
