# What an update of a PersistentVolume may not change.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: persistent-volume-updates}
spec:
  definitions:
    updates:
      during: [update]
      fields:
        volumeMode: {immutable: true, reportAs: ^^volumeMode}
      rules:
      - rule: has(self.volumeAttributesClassName) || !has(oldSelf.volumeAttributesClassName)
        fieldPath: .volumeAttributesClassName
        reason: Forbidden
        message: update from non-nil value to nil is forbidden
      use: [fixedSource, fixedNodeAffinity]

    fixedSource:
      parameters:
        # The message shows the server's internal structs: a source and then its fields, each as
        # NAME:INTERNAL-NAME, with :ZERO where that is not "".
        layouts:
        - gcePersistentDisk:GCEPersistentDisk pdName:PDName fsType:FSType partition:Partition:0
          readOnly:ReadOnly:false
        - awsElasticBlockStore:AWSElasticBlockStore volumeID:VolumeID fsType:FSType partition:Partition:0
          readOnly:ReadOnly:false
        - hostPath:HostPath path:Path type:Type:null
        - glusterfs:Glusterfs endpoints:EndpointsName path:Path readOnly:ReadOnly:false
          endpointsNamespace:EndpointsNamespace:null
        - nfs:NFS server:Server path:Path readOnly:ReadOnly:false
        - rbd:RBD monitors:CephMonitors:null image:RBDImage fsType:FSType pool:RBDPool user:RadosUser
          keyring:Keyring secretRef:SecretRef:null readOnly:ReadOnly:false
        - quobyte:Quobyte registry:Registry volume:Volume readOnly:ReadOnly:false user:User group:Group
          tenant:Tenant
        - iscsi:ISCSI targetPortal:TargetPortal iqn:IQN lun:Lun:0 iscsiInterface:ISCSIInterface fsType:FSType
          readOnly:ReadOnly:false portals:Portals:null chapAuthDiscovery:DiscoveryCHAPAuth:false
          chapAuthSession:SessionCHAPAuth:false secretRef:SecretRef:null initiatorName:InitiatorName:null
        - flexVolume:FlexVolume driver:Driver fsType:FSType secretRef:SecretRef:null readOnly:ReadOnly:false
          options:Options:null
        - cinder:Cinder volumeID:VolumeID fsType:FSType readOnly:ReadOnly:false secretRef:SecretRef:null
        - cephfs:CephFS monitors:Monitors:null path:Path user:User secretFile:SecretFile
          secretRef:SecretRef:null readOnly:ReadOnly:false
        - fc:FC targetWWNs:TargetWWNs:null lun:Lun:null fsType:FSType readOnly:ReadOnly:false wwids:WWIDs:null
        - flocker:Flocker datasetName:DatasetName datasetUUID:DatasetUUID
        - azureFile:AzureFile secretName:SecretName shareName:ShareName readOnly:ReadOnly:false
          secretNamespace:SecretNamespace:null
        - vsphereVolume:VsphereVolume volumePath:VolumePath fsType:FSType storagePolicyName:StoragePolicyName
          storagePolicyID:StoragePolicyID
        - azureDisk:AzureDisk diskName:DiskName diskURI:DataDiskURI cachingMode:CachingMode:null
          fsType:FSType:null readOnly:ReadOnly:null kind:Kind:null
        - photonPersistentDisk:PhotonPersistentDisk pdID:PdID fsType:FSType
        - portworxVolume:PortworxVolume volumeID:VolumeID fsType:FSType readOnly:ReadOnly:false
        - scaleIO:ScaleIO gateway:Gateway system:System secretRef:SecretRef:null sslEnabled:SSLEnabled:false
          protectionDomain:ProtectionDomain storagePool:StoragePool storageMode:StorageMode
          volumeName:VolumeName fsType:FSType readOnly:ReadOnly:false
        - local:Local path:Path fsType:FSType:null
        - storageos:StorageOS volumeName:VolumeName volumeNamespace:VolumeNamespace fsType:FSType
          readOnly:ReadOnly:false secretRef:SecretRef:null
        - csi:CSI driver:Driver volumeHandle:VolumeHandle readOnly:ReadOnly:false fsType:FSType
          volumeAttributes:VolumeAttributes:null controllerPublishSecretRef:ControllerPublishSecretRef:null
          nodeStageSecretRef:NodeStageSecretRef:null nodePublishSecretRef:NodePublishSecretRef:null
          controllerExpandSecretRef:ControllerExpandSecretRef:null nodeExpandSecretRef:NodeExpandSecretRef:null
      variables:
        # A CSI volume may be given the secret for expansion that it lacked.
        excused: "oldSelf.?csi.hasValue() && !oldSelf.?csi.?controllerExpandSecretRef.hasValue() ? 'controllerExpandSecretRef' : ''"
        # The stored sources, and the new ones.
        sides: |
          [dyn(oldSelf.value()), dyn(self)].map(spec, variables.sourceNames.transformMapEntry(i, name, name in spec,
            {name: spec[name].transformMap(field, value, field != variables.excused, value)}))
        dumps: |
          variables.sides.map(side, '{\n' + variables.layouts.map(line, line.split(' ').map(word, word.split(':'))).map(layout,
            ' "%s": '.format([layout[0][1]]) + side[?layout[0][0]].optMap(source,
              '{\n' + layout.slice(1, size(layout)).map(field,
                '  "%s": '.format([field[1]]) + source[?field[0]].optMap(value,
                  type(value) == string ? strings.quote(value) :
                  type(value) == bool || type(value) == int ? string(value) :
                  size(value) == 0 && !field[1].endsWith('Ref') ? (type(value) == list ? '[]' : '{}') :
                  type(value) == list ? '[\n   ' + value.map(one, strings.quote(one)).join(',\n   ') + '\n  ]' :
                  '{\n   ' + (
                    !field[1].endsWith('Ref') ? value.map(key, string(key)).sort().map(key, [key, key]) :
                    (layout[0][0] != 'storageos' ? 'name:Name namespace:Namespace' :
                     'kind:Kind namespace:Namespace name:Name uid:UID apiVersion:APIVersion resourceVersion:ResourceVersion fieldPath:FieldPath'
                    ).split(' ').map(word, word.split(':'))
                  ).map(key, strings.quote(key[1]) + ': ' + strings.quote(value[?key[0]].orValue(''))).join(',\n   ') + '\n  }'
                ).orValue(field[?2].orValue('""'))
              ).join(',\n') + '\n }'
            ).orValue('null')
          ).join(',\n') + '\n}')
      rules:
      - rule: variables.sides[0] == variables.sides[1]
        reportAs: persistentvolumesource
        reason: Forbidden
        messageExpression: |
          'spec.persistentvolumesource is immutable after creation\n' + strings.diff(variables.dumps[0], variables.dumps[1])

    fixedNodeAffinity:
      when: oldSelf.?nodeAffinity.hasValue()
      variables:
        terms: self.?nodeAffinity.?required.?nodeSelectorTerms.orValue([])
        oldTerms: oldSelf.?nodeAffinity.?required.?nodeSelectorTerms.orValue([])
        successors: |
          {
            'beta.kubernetes.io/arch': 'kubernetes.io/arch',
            'beta.kubernetes.io/instance-type': 'node.kubernetes.io/instance-type',
            'beta.kubernetes.io/os': 'kubernetes.io/os',
            'failure-domain.beta.kubernetes.io/region': 'topology.kubernetes.io/region',
            'failure-domain.beta.kubernetes.io/zone': 'topology.kubernetes.io/zone'
          }
        # For the message, which shows the server's internal form.
        shownTerms: |
          variables.terms.map(term,
            {'MatchExpressions': 'matchExpressions', 'MatchFields': 'matchFields'}.transformMap(shown, list,
              !(list in dyn(term)) ? dyn(null) : dyn(term)[list].map(one,
                {'Key': one.key, 'Operator': one.operator, 'Values': one.?values.orValue(null)})))
      rules:
      - rule: |
          has(self.nodeAffinity) && has(self.nodeAffinity.required) == has(oldSelf.nodeAffinity.required) &&
          size(variables.terms) == size(variables.oldTerms) &&
          variables.terms.all(t, term, ['matchExpressions', 'matchFields'].all(list,
            cel.bind(new, dyn(term)[?list].orValue([]),
            cel.bind(old, dyn(variables.oldTerms[t])[?list].orValue([]),
              size(new) == size(old) && lists.range(size(new)).all(i,
                new[i].operator == old[i].operator && new[i].?values == old[i].?values &&
                new[i].key in [old[i].key, dyn(variables.successors[?old[i].key].orValue(''))])))))
        fieldPath: .nodeAffinity
        reportAs: ^nodeAffinity
        valueExpression: |
          !has(self.nodeAffinity) ? dyn(null) : {'Required':
            !has(self.nodeAffinity.required) ? dyn(null) : {'NodeSelectorTerms':
              !has(self.nodeAffinity.required.nodeSelectorTerms) ? dyn(null) : variables.shownTerms}}
        message: field is immutable, except for updating from beta label to GA
