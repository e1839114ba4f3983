apiVersion: kcel/v1
kind: RuleSet
metadata: {name: csi-driver}
spec:
  targets:
  - {group: storage.k8s.io, kind: CSIDriver}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers
  fields:
    spec:
      fields:
        attachRequired:
          default: true
          groups:
          - {until: '1.37', immutable: true, reportAs: ^attachedRequired}
          - {since: '1.38', immutable: true}
        preventPodSchedulingIfMissing: {droppedWithout: VolumeLimitScaling}
        podInfoOnMount, requiresRepublish, seLinuxMount, storageCapacity: {default: false}
        fsGroupPolicy: {default: ReadWriteOnceWithFSType, enum: [File, None, ReadWriteOnceWithFSType]}
        nodeAllocatableUpdatePeriodSeconds:
          droppedWithout: MutableCSINodeAllocatableCount
          rules:
          - {rule: self >= 10, message: must be greater than or equal to 10 seconds}
        volumeLifecycleModes: {default: [Persistent], immutable: true}
        volumeLifecycleModes[*]: {enum: [Persistent, Ephemeral], reportAs: ^}
        tokenRequests:
          unique: audience
          variables:
            repeats: self.duplicateIndexesBy(request, request.audience)
          fields:
            '[*]':
              key: index
              fields:
                expirationSeconds:
                  when: '!(variables.index in variables.repeats)'
                  rules:
                  - {rule: self >= 600, message: may not specify a duration less than 10 minutes}
                  - {rule: self <= 4294967296, message: may not specify a duration larger than 2^32 seconds}
      groups:
      - since: '1.35'
        rules:
        - rule: '!has(self.serviceAccountTokenInSecrets) || has(self.tokenRequests)'
          fieldPath: .serviceAccountTokenInSecrets
          message: serviceAccountTokenInSecrets is set but no tokenRequests are specified
