# What the rule sets for PersistentVolume and Pod have in common.
#
# Rules see an object as Go writes it back: a field that Go always writes is there, as "" or 0 if
# need be, and the zero of any other is absent unless the field is a pointer.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: core}
spec:
  definitions:
    finalizers:
      fields:
        metadata.finalizers[*]: {use: finalizer}

    finalizer:
      rules:
      - rule: self.contains('/') || self in ['kubernetes', 'orphan', 'foregroundDeletion']
        message: name is neither a standard finalizer name nor is it fully qualified

    domainPrefixedPath:
      variables:
        parts: self.split('/', 2)
        hasBoth: size(variables.parts) == 2 && !('' in variables.parts)
      rules:
      - {rule: variables.hasBoth, message: must be a domain-prefixed path (such as "acme.io/foo")}
      groups:
      - when: variables.hasBoth
        rules:
        - messageExpression: format.dns1123Subdomain().validate(variables.parts[0])
          valueExpression: variables.parts[0]
        - rule: variables.parts[1].matches("^[A-Za-z0-9/\\-._~%!$&'()*+,;=:]+$")
          valueExpression: variables.parts[1]
          message: Invalid path (regex used for validation is '[A-Za-z0-9/\-._~%!$&'()*+,;=:]+')

    noBacksteps:
      rules:
      - {rule: '!path.hasBacksteps(self)', message: must not contain '..'}

    deprecated:
      parameters: {since: null, gone: null}
      rules:
      - severity: Warning
        messageExpression: "'deprecated in v%s, non-functional in v%s+'.format([variables.since, variables.gone])"

    deprecatedSources:
      description: Warns of the sources that a PersistentVolume and a Pod both have.
      fields:
        cephfs, rbd: {use: {deprecated: {since: '1.28', gone: '1.31'}}}
        glusterfs: {use: {deprecated: {since: '1.25', gone: '1.26'}}}
        photonPersistentDisk: {use: {deprecated: {since: '1.11', gone: '1.16'}}}
        scaleIO: {use: {deprecated: {since: '1.16', gone: '1.22'}}}
        storageos: {reportAs: ^storageOS, use: {deprecated: {since: '1.22', gone: '1.25'}}}

    wholeBytes:
      rules:
      # A quantity is in its canonical form, and no finer than thousandths.
      - rule: "!self.endsWith('m') && !self.endsWith('e-3')"
        severity: Warning
        messageExpression: "'fractional byte value \"%s\" is invalid, must be an integer'.format([self])"

    accessModes:
      variables:
        modes: "['ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOnce']"
      rules:
      - rule: "!('ReadWriteOncePod' in self) || !sets.intersects(self, variables.modes)"
        reason: Forbidden
        message: may not use ReadWriteOncePod with other access modes
      fields:
        '[*]': {enum: [ReadOnlyMany, ReadWriteMany, ReadWriteOnce, ReadWriteOncePod], reportAs: ^}

    nodeLabel:
      description: Warns of a node label that has been replaced.
      inputs: {label: null, namesLabel: true}
      variables:
        advice: |
          {
            'beta.kubernetes.io/arch': 'deprecated since v1.14; use "kubernetes.io/arch" instead',
            'beta.kubernetes.io/os': 'deprecated since v1.14; use "kubernetes.io/os" instead',
            'failure-domain.beta.kubernetes.io/region': 'deprecated since v1.17; use "topology.kubernetes.io/region" instead',
            'failure-domain.beta.kubernetes.io/zone': 'deprecated since v1.17; use "topology.kubernetes.io/zone" instead',
            'beta.kubernetes.io/instance-type': 'deprecated since v1.17; use "node.kubernetes.io/instance-type" instead',
            'app.kubernetes.io/created-by': 'deprecated since v1.9',
            'scheduler.alpha.kubernetes.io/preferAvoidPods': 'deprecated since v1.22; use Taints and Tolerations instead',
            'node-role.kubernetes.io/master': 'use "node-role.kubernetes.io/control-plane" instead'
          }[?variables.label]
      rules:
      - severity: Warning
        messageExpression: "variables.advice.optMap(text, variables.namesLabel ? variables.label + ' is ' + text : text)"

    iscsiName:
      parameters: {otherwise: must be valid format}
      variables:
        wellFormed: |
          self.startsWith('iqn') ? self.matches(r'iqn\.\d{4}-\d{2}\.[[:alnum:].-]+:[^,;*&$|\s]+$') :
          self.startsWith('eui') ? self.matches('^eui.[[:alnum:]]{16}$') :
          self.matches('^naa.[[:alnum:]]{32}$')
      rules:
      - rule: variables.wellFormed
        messageExpression: "self.matches('^(iqn|eui|naa)') ? 'must be valid format' : variables.otherwise"

    partition:
      rules:
      - {rule: self >= 0 && self <= 255, message: 'must be between 1 and 255, inclusive'}

    flexVolume:
      fields:
        driver: {required: true}
        options[*]:
          key: option
          rules:
          - rule: "!variables.option.lowerAscii().matches(r'^([^/]*\\.)?(kubernetes|k8s)\\.io(/|$)')"
            valueExpression: variables.option
            message: kubernetes.io and k8s.io namespaces are reserved

    csiDriver:
      groups:
      - {since: '1.32', maxLength: 63}
      - {until: '1.31', rules: [{rule: size(bytes(self)) <= 63, reason: TooLong, message: must have at most 63 bytes}]}
      # An empty name is both missing and misshapen.
      rules:
      - {rule: self != '', reason: Required}
      - messageExpression: format.dns1123Subdomain().validate(self.lowerAscii())

    volumeSources:
      description: The sources that a PersistentVolume and a Pod both have.
      fields:
        awsElasticBlockStore:
          fields:
            volumeID: {required: true}
            partition: {use: partition}

        azureDisk:
          fields:
            diskName, diskURI: {required: true}
            cachingMode: {enum: [None, ReadOnly, ReadWrite]}
            kind: {enum: [Dedicated, Managed, Shared]}
          rules:
          - rule: self.kind != 'Managed' || self.diskURI.startsWith('/subscriptions/')
            fieldPath: .diskURI
            reason: NotSupported
            message: 'supported values: "/subscriptions/{sub-id}/resourcegroups/{group-name}/providers/microsoft.compute/disks/{disk-id}"'
          - rule: self.kind == 'Managed' || self.diskURI.startsWith('https://')
            fieldPath: .diskURI
            reason: NotSupported
            message: 'supported values: "https://{account-name}.blob.core.windows.net/{container-name}/{disk-name}.vhd"'

        azureFile:
          fields:
            secretName, shareName: {required: true}

        cephfs:
          fields:
            monitors: {required: true}

        cinder:
          fields:
            volumeID, secretRef.name: {required: true}

        fc:
          variables: {hasNames: "size(self.?targetWWNs.orValue([])) > 0", hasIDs: "size(self.?wwids.orValue([])) > 0"}
          rules:
          - rule: variables.hasNames || variables.hasIDs
            fieldPath: .targetWWNs
            reason: Required
            message: must specify either targetWWNs or wwids, but not both
          - rule: '!variables.hasNames || !variables.hasIDs'
            fieldPath: .targetWWNs
            valueExpression: self.targetWWNs
            message: targetWWNs and wwids can not be specified simultaneously
          groups:
          - when: variables.hasNames
            fields:
              lun: {required: lun is required if targetWWNs is specified, minimum: 0, maximum: 255}

        flocker:
          variables: {hasName: "self.?datasetName.orValue('') != ''", hasUUID: "self.?datasetUUID.orValue('') != ''"}
          rules:
          - rule: variables.hasName || variables.hasUUID
            reason: Required
            message: one of datasetName and datasetUUID is required
          - rule: '!variables.hasName || !variables.hasUUID'
            valueExpression: "'resource'"
            message: datasetName and datasetUUID can not be specified simultaneously
          fields:
            datasetName:
              rules:
              - {rule: "!self.contains('/')", message: must not contain '/'}

        gcePersistentDisk:
          reportAs: ^persistentDisk
          fields:
            pdName: {required: true}
            partition: {use: partition}

        glusterfs:
          fields:
            endpoints, path: {required: true}

        hostPath:
          fields:
            path: {required: true, use: noBacksteps}
            type: {default: ''}
          groups:
          - when: self.path != ''
            fields:
              type:
                enum: ['', BlockDevice, CharDevice, Directory, DirectoryOrCreate, File, FileOrCreate, Socket]

        iscsi:
          fields:
            targetPortal, iqn: {required: true}
            lun: {minimum: 0, maximum: 255}
          groups:
          - when: has(self.chapAuthDiscovery) || has(self.chapAuthSession)
            fields:
              secretRef: {required: true}

        nfs:
          fields:
            server, path: {required: true}
          rules:
          - {rule: path.isAbs(self.path), fieldPath: .path, message: must be an absolute path}

        photonPersistentDisk:
          fields:
            pdID: {required: true}

        portworxVolume:
          fields:
            volumeID: {required: true}

        quobyte:
          variables:
            longTenant: size(bytes(self.?tenant.orValue(''))) > 64
          fields:
            volume: {required: true}
            registry:
              required: must be a host:port pair or multiple pairs separated by commas
              rules:
              - rule: |
                  variables.longTenant ||
                  self.split(',').all(pair, pair.matches(r'^(\[[^\[\]]*\]|[^:\[\]]*):[^:\[\]]*$'))
                message: must be a host:port pair or multiple pairs separated by commas
          rules:
          - rule: self.registry == '' || !variables.longTenant
            fieldPath: .tenant
            reason: Required
            message: must be a UUID and may not exceed a length of 64 characters

        rbd:
          fields:
            monitors, image: {required: true}

        scaleIO:
          fields:
            gateway, system, volumeName: {required: true}

        storageos:
          fields:
            volumeName: {required: true, format: dns1123Label}
            volumeNamespace: {format: dns1123Label}
            secretRef.name: {required: true}

        vsphereVolume:
          fields:
            volumePath: {required: true}
