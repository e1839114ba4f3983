# A Pod's volumes.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-volumes}
spec:
  definitions:
    volumes:
      description: For a Pod's spec.
      inputs: {podName: null}
      when: has(self.volumes)
      fields:
        volumes[*]: {use: volume}
      groups:
      - passed: {sound: volumes}
        variables:
          soundNames: variables.sound.map(i, self.volumes[i].name)
        rules:
        # A volume with an error in it does not take its name.
        - forEach: self.volumes.duplicateIndexesBy(volume, volume.name)
          rule: variables.sound[?variables.soundNames.indexOf(self.volumes[item].name)].orValue(item) >= item
          fieldExpression: "'volumes[%d].name'.format([item])"
          valueExpression: self.volumes[item].name
          reason: Duplicate
      - when: variables.podName != ''
        variables:
          created: self.volumes.filter(volume, has(volume.ephemeral)).map(volume, variables.podName + '-' + volume.name)
        rules:
        # It is placed on the list, since the volume can be mounted all the same.
        - forEach: self.volumes.transformList(i, volume, volume.?persistentVolumeClaim.claimName.orValue('') in variables.created, i)
          fieldExpression: "'^spec.volumes[%d].persistentVolumeClaim.claimName'.format([item])"
          valueExpression: self.volumes[item].persistentVolumeClaim.claimName
          message: must not reference a PVC that gets created for an ephemeral volume

    volume:
      union:
        # In the order in which the server tries them.
        members: [emptyDir, hostPath, gitRepo, gcePersistentDisk, awsElasticBlockStore, secret, nfs, iscsi,
                  glusterfs, flocker, persistentVolumeClaim, rbd, cinder, cephfs, quobyte, downwardAPI, fc,
                  flexVolume, configMap, azureFile, vsphereVolume, photonPersistentDisk, portworxVolume,
                  azureDisk, storageos, projected, scaleIO, csi, ephemeral, image]
        variable: source
        forbidden: may not specify more than 1 volume type
        reportAs: {cephfs: cephFS, downwardAPI: downwarAPI}
      computedDefaults:
        emptyDir: 'size(dyn(self)) == 1 ? optional.of({}) : optional.none()'
      use: core/volumeSources
      rules:
      - rule: "!self.?iscsi.?initiatorName.hasValue() || size(bytes(self.name + ':' + self.iscsi.targetPortal)) <= 64"
        fieldPath: .name
        message: Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters if iscsi.initiatorName is specified.
      groups:
      - when: variables.source == 'ephemeral' && variables.podName != '' && self.name != ''
        variables:
          claim: variables.podName + '-' + self.name
        rules:
        - fieldPath: .name
          messageExpression: |
            format.dns1123Subdomain().validate(variables.claim).orValue([]).map(fault,
              'PVC name %s: %s'.format([strings.quote(variables.claim), fault]))
      fields:
        name: {required: true, format: dns1123Label}

        emptyDir.sizeLimit:
          rules:
          - {rule: "!self.startsWith('-')", reason: Forbidden, message: SizeLimit field must be a valid resource quantity}

        secret:
          use: keysAsFiles
          fields:
            secretName: {required: true}
            defaultMode: {default: 420, use: mode}

        configMap:
          use: keysAsFiles
          fields:
            name: {required: true}
            defaultMode: {default: 420, use: mode}

        downwardAPI:
          use: fieldsAsFiles
          fields:
            defaultMode: {default: 420, use: mode}

        csi:
          fields:
            driver: {use: core/csiDriver}
            nodePublishSecretRef.name:
              required: true
              groups:
              - {reportAs: ^^name, format: dns1123Subdomain}

        gitRepo:
          rules:
          - {severity: Warning, message: 'deprecated in v1.11, and disabled by default in v1.33+'}
          fields:
            repository: {required: true}
            directory: {use: descending}

        iscsi:
          fields:
            iqn: {when: self != '', use: iscsiName}
            initiatorName: {reportAs: ^initiatorname, use: iscsiName}

        flocker, quobyte: {use: {core/deprecated: {since: '1.22', gone: '1.25'}}}
        flexVolume: {use: core/flexVolume}
        persistentVolumeClaim.claimName: {required: true}
        projected: {use: projected}
        ephemeral.volumeClaimTemplate: {required: true}
        ephemeral.volumeClaimTemplate.spec: {use: claim}

    iscsiName:
      use: {core/iscsiName: {otherwise: 'must be valid format starting with iqn, eui, or naa'}}

    mode:
      rules:
      - {rule: self >= 0 && self <= 511, message: 'must be a number between 0 and 0777 (octal), both inclusive'}

    descending:
      use: core/noBacksteps
      rules:
      - {rule: '!path.isAbs(self)', message: must be a relative path}

    file:
      required: true
      use: descending
      rules:
      - {rule: "!self.startsWith('..') || self.startsWith('../')", message: must not start with '..'}

    keysAsFiles:
      fields:
        items[*].key: {required: true}
        items[*].path: {use: file}
        items[*].mode: {use: mode}

    fieldsAsFiles:
      fields:
        items[*]:
          reportAs: ^^
          variables:
            hasField: has(self.fieldRef)
          rules:
          - rule: has(self.fieldRef) || has(self.resourceFieldRef)
            reason: Required
            message: one of fieldRef and resourceFieldRef is required
          - rule: '!has(self.fieldRef) || !has(self.resourceFieldRef)'
            valueExpression: "'resource'"
            message: fieldRef and resourceFieldRef can not be specified simultaneously
          fields:
            path: {use: file}
            mode: {use: mode}
            resourceFieldRef: {when: '!variables.hasField', use: {pod-environment/resourceFieldRef: {inVolume: true}}}
            fieldRef:
              use:
                pod-environment/fieldRef:
                  supported: [metadata.annotations, metadata.labels, metadata.name, metadata.namespace, metadata.uid]

    projected:
      variables:
        # Each file's path, and what the server shows if it is taken.
        files: |
          self.?sources.orValue([]).map(source,
            source.?secret.?items.orValue([]).map(one, {'path': one.path, 'shown': source.secret.?name.orValue('')}) +
            source.?configMap.?items.orValue([]).map(one, {'path': one.path, 'shown': source.configMap.?name.orValue('')}) +
            source.?downwardAPI.?items.orValue([]).map(one, {'path': one.path, 'shown': one.path})
          ).flatten().filter(file, file.path != '')
      rules:
      - forEach: variables.files.duplicateIndexesBy(file, file.path)
        valueExpression: variables.files[item].shown
        message: conflicting duplicate paths
      fields:
        defaultMode: {default: 420, use: mode}
        sources[*]:
          rules:
          - {rule: size(dyn(self)) <= 1, reason: Forbidden, message: may not specify more than 1 volume type per source}
          fields:
            secret, configMap: {use: keysAsFiles}
            secret.name, configMap.name: {required: true}
            downwardAPI: {use: fieldsAsFiles}
            serviceAccountToken.path: {during: [create], reportAs: ^^^^path, use: file}
            serviceAccountToken.expirationSeconds:
              default: 3600
              rules:
              - {rule: self >= 600, message: may not specify a duration less than 10 minutes}
              - {rule: self <= 4294967296, message: may not specify a duration larger than 2^32 seconds}

    claim:
      rules:
      - {rule: 'self.?resources.?requests[?"storage"].hasValue()', reportAs: 'resources[storage]', reason: Required}
      fields:
        accessModes: {required: at least 1 access mode is required, use: core/accessModes}
        selector: {use: meta/labelSelector}
        volumeMode: {default: Filesystem, enum: [Block, Filesystem]}
        storageClassName, volumeAttributesClassName: {when: self != '', format: dns1123Subdomain}
        resources.requests.storage:
          rules:
          - {rule: sign(quantity(self)) > 0, reportAs: '^^[storage]', message: must be greater than zero}
          - rule: "!self.endsWith('m')"
            severity: Warning
            messageExpression: "'fractional byte value \"%s\" is invalid, must be an integer'.format([self])"
