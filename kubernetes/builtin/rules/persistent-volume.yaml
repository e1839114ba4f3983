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
  use: [core/finalizers, meta/generateNameOnUpdate]

  variables:
    name: self.metadata.?name.orValue('')
    spec: self.spec

  fields:
    metadata.annotations['volume.beta.kubernetes.io/storage-class']:
      rules:
      - {severity: Warning, message: deprecated since v1.8; use "storageClassName" attribute instead}

    metadata.annotations['volume.beta.kubernetes.io/mount-options']:
      rules:
      - {severity: Warning, message: deprecated since v1.31; use "mountOptions" attribute instead}
      - rule: |
          ['awsElasticBlockStore', 'azureDisk', 'azureFile', 'cephfs', 'cinder', 'gcePersistentDisk', 'glusterfs',
           'iscsi', 'nfs', 'photonPersistentDisk', 'quobyte', 'rbd', 'vsphereVolume'].exists(name, name in dyn(variables.spec))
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
      - fields:
          volumeAttributesClassName: {droppedWithout: VolumeAttributesClass}
      - when: has(self.volumeAttributesClassName)
        fields:
          volumeAttributesClassName: {required: an empty string is disallowed, format: dns1123Subdomain}
          csi: {required: has to be specified when using volumeAttributesClassName}

  definitions:
    sources:
      use: [core/volumeSources, core/deprecatedSources]
      union:
        # In the order in which the server tries them.
        members: [hostPath, gcePersistentDisk, awsElasticBlockStore, glusterfs, flocker, nfs, rbd, quobyte,
                  cephfs, iscsi, cinder, fc, flexVolume, azureFile, vsphereVolume, photonPersistentDisk,
                  portworxVolume, azureDisk, scaleIO, local, storageos, csi]
        variable: source
        required: must specify a volume type
        forbidden: may not specify more than 1 volume type
        exempt: [flexVolume]
        reportAs: {cephfs: cephFS}
      fields:
        azureFile.secretNamespace:
          rules:
          - {rule: self != '', reason: Required}

        cinder.secretRef.namespace: {required: true}
        storageos.secretRef.namespace: {required: true}

        csi:
          fields:
            driver: {use: core/csiDriver}
            volumeHandle: {required: true}
            controllerPublishSecretRef, controllerExpandSecretRef, nodePublishSecretRef, nodeExpandSecretRef:
              fields:
                name: {required: true, format: dns1123Subdomain}
                namespace: {required: true, format: dns1123Label}

        flexVolume: {use: core/flexVolume}

        glusterfs.endpointsNamespace:
          rules:
          - {rule: self != '', message: 'if the endpointnamespace is set, it must be a valid namespace name'}
          groups:
          - {when: self != '', format: dns1123Label}

        iscsi:
          fields:
            iqn: {when: self != '', use: core/iscsiName}
            initiatorName: {reportAs: ^initiatorname, use: core/iscsiName}
            secretRef.name: {required: true}
          rules:
          - rule: "!has(self.initiatorName) || size(bytes(variables.name + ':' + self.targetPortal)) <= 64"
            fieldPath: .targetPortal
            reportAs: ^iscsi.targetportal
            message: Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters if iscsi.initiatorName is specified.

        local.path: {required: true, use: core/noBacksteps}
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
          - rule: sign(quantity(string(self))) >= 0
            valueExpression: int(math.floor(quantity(self).asApproximateFloat()))
            message: must be a valid resource quantity
          - {rule: sign(quantity(string(self))) > 0, message: must be greater than zero}

    nodeAffinity:
      fields:
        nodeAffinity.required: {required: must specify required node constraints, use: node-selector/required}
        nodeAffinity.required.nodeSelectorTerms[*].matchExpressions[*].key: {use: {core/nodeLabel: {label: self}}}
