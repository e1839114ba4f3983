# All that kube-apiserver 1.34 does to a PersistentVolume: defaults, validation and warnings.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: persistent-volume}
spec:
  targets:
  - {kind: PersistentVolume}
  scope: Cluster
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers

  variables:
    name: self.metadata.?name.orValue('')
    # In the order in which the server tries them.
    sourceNames: |
      ['hostPath', 'gcePersistentDisk', 'awsElasticBlockStore', 'glusterfs', 'flocker', 'nfs', 'rbd',
       'quobyte', 'cephfs', 'iscsi', 'cinder', 'fc', 'flexVolume', 'azureFile', 'vsphereVolume',
       'photonPersistentDisk', 'portworxVolume', 'azureDisk', 'scaleIO', 'local', 'storageos', 'csi']
    sources: variables.sourceNames.filter(name, name in dyn(self.spec))
    source: variables.sources[?0].orValue('')

  fields:
    metadata.annotations['volume.beta.kubernetes.io/storage-class']:
      rules:
      - {severity: Warning, message: deprecated since v1.8; use "storageClassName" attribute instead}

    metadata.annotations['volume.beta.kubernetes.io/mount-options']:
      rules:
      - {severity: Warning, message: deprecated since v1.31; use "mountOptions" attribute instead}
      - rule: |
          sets.intersects(variables.sources, [
            'awsElasticBlockStore', 'azureDisk', 'azureFile', 'cephfs', 'cinder', 'gcePersistentDisk',
            'glusterfs', 'iscsi', 'nfs', 'photonPersistentDisk', 'quobyte', 'rbd', 'vsphereVolume'])
        reportAs: ^volume.beta.kubernetes.io/mount-options
        reason: Forbidden
        message: may not specify mount options for this volume type

    spec:
      use: [sources, capacity, nodeAffinity, persistent-volume-updates/updates]
      fields:
        accessModes: {required: true, use: core/accessModes}
        storageClassName: {format: dns1123Subdomain}
        volumeMode: {default: Filesystem, enum: [Block, Filesystem]}
        persistentVolumeReclaimPolicy:
          default: Retain
          enum: [Delete, Recycle, Retain]
          rules:
          - rule: self != 'Recycle'
            severity: Warning
            message: The Recycle reclaim policy is deprecated. Instead, the recommended approach is to use dynamic provisioning.
      rules:
      - rule: "!has(self.hostPath) || self.persistentVolumeReclaimPolicy != 'Recycle' || path.clean(self.hostPath.path) != '/'"
        fieldPath: .persistentVolumeReclaimPolicy
        reason: Forbidden
        message: may not be 'recycle' for a hostPath mount of '/'
      groups:
      - when: has(self.volumeAttributesClassName)
        fields:
          volumeAttributesClassName: {required: an empty string is disallowed, format: dns1123Subdomain}
          csi: {required: has to be specified when using volumeAttributesClassName}

  definitions:
    sources:
      use: core/volumeSources
      rules:
      - {rule: variables.source != '', reason: Required, message: must specify a volume type}
      - forEach: variables.sources
        rule: item in [variables.source, 'flexVolume']
        fieldExpression: "item == 'cephfs' ? 'cephFS' : item"
        reason: Forbidden
        message: may not specify more than 1 volume type
      fields:
        azureFile.secretNamespace:
          when: variables.source == 'azureFile'
          rules:
          - {rule: self != '', reason: Required}

        cinder.secretRef.namespace: {when: variables.source == 'cinder', required: true}
        storageos.secretRef.namespace: {when: variables.source == 'storageos', required: true}

        csi:
          when: variables.source == 'csi'
          fields:
            driver: {use: core/csiDriver}
            volumeHandle: {required: true}
            controllerPublishSecretRef, controllerExpandSecretRef, nodePublishSecretRef, nodeExpandSecretRef:
              fields:
                name: {required: true, format: dns1123Subdomain}
                namespace: {required: true, format: dns1123Label}

        # It is never one too many, and so is always looked into.
        flexVolume: {use: core/flexVolume}

        glusterfs.endpointsNamespace:
          when: variables.source == 'glusterfs'
          rules:
          - {rule: self != '', message: 'if the endpointnamespace is set, it must be a valid namespace name'}
          groups:
          - {when: self != '', format: dns1123Label}

        iscsi:
          when: variables.source == 'iscsi'
          fields:
            iqn: {when: self != '', use: core/iscsiName}
            initiatorName: {reportAs: ^initiatorname, use: core/iscsiName}
            secretRef.name: {required: true}
          rules:
          - rule: "!has(self.initiatorName) || size(bytes(variables.name + ':' + self.targetPortal)) <= 64"
            fieldPath: .targetPortal
            reportAs: ^iscsi.targetportal
            message: Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters if iscsi.initiatorName is specified.

        local.path: {when: variables.source == 'local', required: true, use: core/noBacksteps}
        nodeAffinity: {when: variables.source == 'local', required: Local volume requires node affinity}

    capacity:
      rules:
      - rule: has(self.capacity) && size(self.capacity) == 1 && 'storage' in self.capacity
        fieldPath: .capacity
        reason: NotSupported
        valueExpression: 'has(self.capacity) ? dyn(self.capacity) : null'
        message: 'supported values: "storage"'
      fields:
        capacity: {required: true}
        capacity[*]:
          rules:
          - rule: sign(quantity(self)) >= 0
            valueExpression: int(math.floor(quantity(self).asApproximateFloat()))
            message: must be a valid resource quantity
          - {rule: sign(quantity(self)) > 0, message: must be greater than zero}

    nodeAffinity:
      variables:
        # A stored volume that has an invalid label value may keep any.
        checksValues: |
          oldSelf.?nodeAffinity.?required.?nodeSelectorTerms.orValue([]).all(term,
            term.?matchExpressions.orValue([]).all(requirement,
              requirement.?values.orValue([]).all(value, !format.labelValue().validate(value).hasValue())))
      fields:
        nodeAffinity.required: {required: must specify required node constraints}
        nodeAffinity.required.nodeSelectorTerms:
          required: must have at least one node selector term
          fields:
            '[*].matchExpressions[*]': {use: labelRequirement}
            '[*].matchFields[*]': {use: fieldRequirement}

    labelRequirement:
      rules:
      - rule: self.operator in ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt']
        fieldPath: .operator
        message: not a valid selector operator
      fields:
        key: {format: qualifiedName, variables: {label: self}, use: core/nodeLabel}
        values[*]: {when: variables.checksValues, format: labelValue}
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
