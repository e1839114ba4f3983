# A Pod's volumes.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-volumes}
spec:
  definitions:
    volumes:
      description: For a Pod's spec.
      fields:
        # The volumes of a StatefulSet's claims come first, and replace any of the same name.
        volumes[*]:
          key: index
          when: '!(self.name in variables.claims)'
          unchecked: otherwise
          fieldExpression: |
            variables.claims == [] ? '' : '^[%d]'.format([size(variables.claims.distinct()) +
              size(variables.spec.volumes.slice(0, variables.index).filter(volume, !(volume.name in variables.claims)))])
          use: volume
      groups:
      - passed: {sound: volumes}
        fields:
          volumes: {when: 'size(self) > 1 && !self.isUniqueBy(volume, volume.name)', use: repeatedNames}
      # An image volume is dropped whole, and its mounts with it.
      - featureGate: '!ImageVolume'
        when: has(self.volumes) && self.volumes.exists(volume, has(volume.image))
        groups:
        - {during: [create], use: withoutImages}
        - {during: [update], when: '!variables.stored.?volumes.orValue([]).exists(volume, has(volume.image))', use: withoutImages}

    withoutImages:
      variables:
        images: self.volumes.filter(volume, has(volume.image)).map(volume, volume.name)
      set:
        volumes: optional.ofNonZeroValue(variables.spec.volumes.filter(volume, !has(volume.image)))
      fields:
        containers[*], initContainers[*], ephemeralContainers[*]:
          set:
            volumeMounts: optional.ofNonZeroValue(self.?volumeMounts.orValue([]).filter(mount, !(mount.name in variables.images)))

    repeatedNames:
      variables:
        soundNames: variables.sound.map(i, self[i].name)
      rules:
      # A volume with an error in it does not take its name.
      - forEach: self.duplicateIndexesBy(volume, volume.name)
        rule: variables.sound[?variables.soundNames.indexOf(self[item].name)].orValue(item) >= item
        fieldExpression: "'[%d].name'.format([item])"
        valueExpression: self[item].name
        reason: Duplicate

    claimNames:
      description: The claim of an ephemeral volume is named after the Pod and the volume.
      fields:
        volumes[*]:
          variables:
            volume: self
            claim: variables.metadata.name + '-' + self.name
          fields:
            ephemeral: {use: claimName}

    claimName:
      when: has(variables.metadata.name) && variables.volume.name != '' && size(dyn(variables.volume)) == 2
      reportAs: ^name
      rules:
      - valueExpression: variables.volume.name
        messageExpression: |
          format.dns1123Subdomain().validate(variables.claim).orValue([]).map(fault,
            'PVC name %s: %s'.format([strings.quote(variables.claim), fault]))

    claimReferences:
      description: It follows the containers, since such a volume can be mounted all the same.
      variables:
        created: |
          sets.intersection(self.volumes.map(volume, has(volume.ephemeral), variables.metadata.name + '-' + volume.name),
            self.volumes.map(volume, volume.?persistentVolumeClaim.claimName.orValue('')))
      fields:
        volumes[*].persistentVolumeClaim.claimName:
          rules:
          - rule: '!has(variables.metadata.name) || !(self in variables.created)'
            message: must not reference a PVC that gets created for an ephemeral volume

    volume:
      union:
        # In the order in which the server tries them.
        members: [emptyDir, hostPath, gitRepo, gcePersistentDisk, awsElasticBlockStore, secret, nfs, iscsi,
                  glusterfs, flocker, persistentVolumeClaim, rbd, cinder, cephfs, quobyte, downwardAPI, fc,
                  flexVolume, configMap, azureFile, vsphereVolume, photonPersistentDisk, portworxVolume,
                  azureDisk, storageos, projected, scaleIO, csi, ephemeral, image]
        required: must specify a volume type
        forbidden: may not specify more than 1 volume type
        reportAs: {cephfs: cephFS, downwardAPI: downwarAPI}
      groups:
      - when: |
          !has(self.emptyDir) &&
          !((has(self.configMap) || has(self.secret) || has(self.projected) || has(self.persistentVolumeClaim)) && size(dyn(self)) == 2)
        computedDefaults:
          emptyDir: 'size(dyn(self)) == 1 ? optional.of({}) : optional.none()'
        use: otherSources
      fields:
        name: {required: true, format: dns1123Label}

        emptyDir.mode:
          droppedWithout: EmptyDirVolumeMode
          rules:
          - {rule: self >= 0 && self <= 1023, message: 'must be a number between 0 and 01777 (octal), both inclusive'}
        emptyDir.sizeLimit:
          rules:
          - {rule: "!self.startsWith('-')", reason: Forbidden, message: SizeLimit field must be a valid resource quantity}

        secret:
          use: keysAsFiles
          fields:
            secretName: {required: true}
            defaultMode: {default: 420, use: mode}
            defaultUser: {use: user}

        configMap:
          use: keysAsFiles
          fields:
            name: {required: true}
            defaultMode: {default: 420, use: mode}
            defaultUser: {use: user}

        downwardAPI:
          use: fieldsAsFiles
          fields:
            defaultMode: {default: 420, use: mode}
            defaultUser: {use: user}

        persistentVolumeClaim.claimName: {required: true}
        projected: {use: projected}
        ephemeral.volumeClaimTemplate: {required: true, use: claimTemplate}

    otherSources:
      use: core/volumeSources
      variables:
        name: self.name
      fields:
        csi:
          fields:
            driver: {use: core/csiDriver}
            nodePublishSecretRef.name:
              required: true
              groups:
              - {reportAs: ^^name, format: dns1123Subdomain}

        gitRepo:
          fields:
            repository: {required: true}
            directory: {use: descending}

        iscsi:
          rules:
          - rule: "!has(self.initiatorName) || size(bytes(variables.name + ':' + self.targetPortal)) <= 64"
            reportAs: ^name
            valueExpression: variables.name
            message: Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters if iscsi.initiatorName is specified.
          fields:
            iqn: {when: self != '', use: iscsiName}
            initiatorName: {reportAs: ^initiatorname, use: iscsiName}

        image:
          groups:
          - featureGate: ImageVolume
            # As for a container's image.
            computedDefaults:
              pullPolicy: |
                self.?reference.orValue('').matches(
                  r'^(([a-zA-Z0-9]+((\.|-+)[a-zA-Z0-9]+)*|\[[a-fA-F0-9:]+\])(:\d+)?/)?[a-z0-9]+(([./]|__?|-+)[a-z0-9]+)*(:latest(@sha(256|384|512):[a-f0-9]{64,})?)?$'
                ) ? 'Always' : 'IfNotPresent'
          fields:
            reference: {when: variables.isPod, required: true}
            pullPolicy: {enum: [Always, IfNotPresent, Never]}

        flexVolume: {use: core/flexVolume}

    claimTemplate:
      fields:
        metadata: {use: meta/claimMetadata}
        spec: {use: persistent-volume-claim/spec}

    iscsiName:
      use: {core/iscsiName: {otherwise: 'must be valid format starting with iqn, eui, or naa'}}

    mode:
      rules:
      - {rule: self >= 0 && self <= 511, message: 'must be a number between 0 and 0777 (octal), both inclusive'}

    user: {droppedWithout: AtomicWriteVolumeUserFields, use: pod-security-context/id}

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
        items[*].user: {use: user}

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
            user: {use: user}
            resourceFieldRef: {when: '!variables.hasField', use: {pod-environment/resourceFieldRef: {inVolume: true}}}
            fieldRef:
              use:
                pod-environment/fieldRef:
                  supported: [metadata.annotations, metadata.labels, metadata.name, metadata.namespace, metadata.uid]

    projected:
      variables:
        # A stored spec that has a token outside its volume may keep any path.
        keepsTokenPaths: |
          variables.stored.?volumes.orValue([]).exists(volume, volume.?projected.?sources.orValue([]).exists(source,
            source.?serviceAccountToken.path.optMap(file, path.isAbs(file) || path.hasBacksteps(file) || file.startsWith('..')).orValue(false)))
        # Each file's path, and what the server shows if it is taken.
        files: |
          self.?sources.orValue([]).map(source,
            source.?secret.?items.orValue([]).map(one, {'path': one.path, 'shown': source.secret.?name.orValue('')}) +
            source.?configMap.?items.orValue([]).map(one, {'path': one.path, 'shown': source.configMap.?name.orValue('')}) +
            source.?downwardAPI.?items.orValue([]).map(one, {'path': one.path, 'shown': one.path}) +
            [dyn(source).?clusterTrustBundle.?path, dyn(source).?podCertificate.?credentialBundlePath, dyn(source).?podCertificate.?keyPath,
             dyn(source).?podCertificate.?certificateChainPath].map(file, string(file.orValue(''))).map(file, {'path': file, 'shown': file})
          ).flatten().filter(file, file.path != '')
      rules:
      - forEach: variables.files.duplicateIndexesBy(file, file.path)
        valueExpression: variables.files[item].shown
        message: conflicting duplicate paths
      fields:
        defaultMode: {default: 420, use: mode}
        defaultUser: {use: user}
        sources[*]:
          rules:
          - {rule: size(dyn(self)) <= 1, reason: Forbidden, message: may not specify more than 1 volume type per source}
          fields:
            secret, configMap: {use: keysAsFiles}
            secret.name, configMap.name: {required: true}
            downwardAPI: {use: fieldsAsFiles}
            clusterTrustBundle: {droppedWithout: ClusterTrustBundleProjection, use: pod-certificates/trustBundle}
            podCertificate: {droppedWithout: PodCertificateRequest, use: pod-certificates/certificate}
            clusterTrustBundle.user, podCertificate.user, serviceAccountToken.user: {use: user}
            serviceAccountToken.path:
              reportAs: ^^^^path
              groups:
              - {when: self == '' || !variables.keepsTokenPaths, use: file}
            serviceAccountToken.expirationSeconds:
              default: 3600
              rules:
              - {rule: self >= 600, message: may not specify a duration less than 10 minutes}
              - {rule: self <= 4294967296, message: may not specify a duration larger than 2^32 seconds}
