# How a container mounts volumes, or takes them as devices.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-mounts}
spec:
  definitions:
    mounts:
      rules:
      - forEach: 'size(self) > 1 ? self.duplicateIndexesBy(mount, mount.mountPath) : []'
        fieldExpression: "'[%d].mountPath'.format([item])"
        valueExpression: self[item].mountPath
        message: must be unique
      fields:
        '[*]':
          variables:
            mount: self
          rules:
          - {rule: self.name in variables.volumes || self.name in variables.claims, fieldPath: .name, reason: NotFound}
          fields:
            name, mountPath: {required: true}
            subPath: {reportAs: ^^subPath, use: pod-volumes/descending}
            subPathExpr: {use: subPathExpr}
            bindMountOptions: {droppedWithout: VolumeBindMountOptions}
            mountPropagation: {use: mountPropagation}
            recursiveReadOnly: {use: recursiveReadOnly}

    subPathExpr:
      rules:
      - {rule: '!has(variables.mount.subPath)', message: subPathExpr and subPath are mutually exclusive}
      groups:
      - {reportAs: ^^subPathExpr, use: pod-volumes/descending}

    mountPropagation:
      reportAs: ^^mountPropagation
      enum: [Bidirectional, HostToContainer, None]
      rules:
      - rule: self != 'Bidirectional' || variables.container.?securityContext.?privileged.orValue(false)
        reason: Forbidden
        message: Bidirectional mount propagation is available only to privileged containers

    recursiveReadOnly:
      reportAs: ^^recursiveReadOnly
      enum: [Disabled, Enabled, IfPossible]
      groups:
      - when: self in ['Enabled', 'IfPossible']
        rules:
        - {rule: has(variables.mount.readOnly), reason: Forbidden, message: may only be specified when readOnly is true}
        - rule: variables.mount.?mountPropagation.orValue('None') == 'None'
          reason: Forbidden
          message: may only be specified when mountPropagation is None or not specified

    devices:
      variables:
        mounts: variables.container.?volumeMounts.orValue([])
        mountNames: variables.mounts.map(mount, mount.name)
        deviceNames: self.map(device, device.name)
        sharedNames: sets.intersection(variables.mountNames, variables.deviceNames)
        sharedPaths: sets.intersection(variables.mounts.map(mount, mount.mountPath), self.map(device, device.devicePath))
        # Of those with one name, the last counts.
        mountPaths: |
          variables.mounts.transformList(i, mount,
            mount.mountPath in variables.sharedPaths && variables.mountNames.lastIndexOf(mount.name) == i, mount.mountPath)
        devicePaths: |
          self.transformList(i, device,
            device.devicePath in variables.sharedPaths && variables.deviceNames.lastIndexOf(device.name) == i, device.devicePath)
      rules:
      - forEach: variables.deviceNames.duplicateIndexes().filter(i, self[i].name != '')
        fieldExpression: "'[%d].name'.format([item])"
        valueExpression: self[item].name
        message: must be unique
      - forEach: self.duplicateIndexesBy(device, device.devicePath).filter(i, !path.hasBacksteps(self[i].devicePath))
        fieldExpression: "'[%d].devicePath'.format([item])"
        valueExpression: self[item].devicePath
        message: must be unique
      - forEach: variables.mounts.transformList(i, mount, mount.name in variables.sharedNames, i)
        fieldExpression: "'^volumeMounts[%d].name'.format([item])"
        valueExpression: variables.mounts[item].name
        message: must not already exist in volumeDevices
      - forEach: variables.mounts.transformList(i, mount, mount.mountPath in variables.devicePaths, i)
        fieldExpression: "'^volumeMounts[%d].mountPath'.format([item])"
        valueExpression: variables.mounts[item].mountPath
        message: must not already exist as a path in volumeDevices
      fields:
        '[*]':
          variables:
            volume: variables.volumes[?self.name].optMap(i, variables.spec.volumes[i])
          rules:
          - {rule: variables.volume.hasValue() || self.name in variables.claims, fieldPath: .name, reason: NotFound}
          - rule: |
              variables.volume.optMap(v, has(v.persistentVolumeClaim) || has(v.ephemeral)).orValue(true) ||
              self.name in variables.claims
            fieldPath: .name
            message: can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode
          - {rule: '!path.hasBacksteps(self.devicePath)', fieldPath: .devicePath, message: can not contain backsteps ('..')}
          - {rule: '!(self.name in variables.sharedNames)', fieldPath: .name, message: must not already exist in volumeMounts}
          - rule: '!(self.devicePath in variables.mountPaths)'
            fieldPath: .devicePath
            message: must not already exist as a path in volumeMounts
          fields:
            name, devicePath: {required: true}
