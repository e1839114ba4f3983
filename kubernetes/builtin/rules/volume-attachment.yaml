apiVersion: kcel/v1
kind: RuleSet
metadata: {name: volume-attachment}
spec:
  targets:
  - {group: storage.k8s.io, kind: VolumeAttachment}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  variables:
    # An inline volume has none.
    name: "''"
  fields:
    spec:
      immutable: true
      fields:
        attacher: {required: true}
        nodeName: {format: dns1123Subdomain}
        source: {use: source}
      groups:
      - during: [create]
        fields:
          attacher: {use: core/csiDriver}
          source.persistentVolumeName: {format: dns1123Subdomain}

  definitions:
    source:
      rules:
      - rule: has(self.inlineVolumeSpec) || has(self.persistentVolumeName)
        reason: Required
        message: must specify exactly one of inlineVolumeSpec and persistentVolumeName
      - rule: '!has(self.inlineVolumeSpec) || !has(self.persistentVolumeName)'
        reason: Forbidden
        message: must specify exactly one of inlineVolumeSpec and persistentVolumeName
      groups:
      - when: has(self.persistentVolumeName) && !has(self.inlineVolumeSpec)
        fields:
          persistentVolumeName: {required: must specify non empty persistentVolumeName}
      - when: '!has(self.persistentVolumeName)'
        fields:
          inlineVolumeSpec: {use: inlineVolume}

    inlineVolume:
      use: persistent-volume/sources
      rules:
      - {rule: has(self.csi), fieldPath: .csi, reason: Required, message: has to be specified in the context of inline volumes}
      fields:
        accessModes: {required: true, use: core/accessModes}
        capacity, claimRef, nodeAffinity, storageClassName: {forbidden: may not be specified in the context of inline volumes}
        persistentVolumeReclaimPolicy:
          rules:
          - {rule: self == 'Retain', reason: Forbidden, message: may only be Retain in the context of inline volumes}
        volumeMode:
          rules:
          - rule: self == 'Filesystem'
            reason: Forbidden
            message: may not specify volumeMode other than Filesystem in the context of inline volumes
