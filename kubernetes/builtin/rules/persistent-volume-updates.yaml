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
      use: [fixedSource, fixedNodeAffinity, fixedClass]

    fixedClass:
      description: For the spec of a volume or a claim.
      featureGate: '!VolumeAttributesClass'
      rules:
      - rule: self.?volumeAttributesClassName == oldSelf.?volumeAttributesClassName
        fieldPath: .volumeAttributesClassName
        reason: Forbidden
        message: update is forbidden when the VolumeAttributesClass feature gate is disabled

    fixedSource:
      reportAs: persistentvolumesource
      immutable:
        goType: core.v1.PersistentVolumeSource
        # A CSI volume may be given the secret for expansion that it lacked.
        except: "oldSelf.?csi.?controllerExpandSecretRef.hasValue() ? [] : ['csi.controllerExpandSecretRef']"
        reason: Forbidden
        message: spec.persistentvolumesource is immutable after creation
        diff: true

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
        valueExpression: self.?nodeAffinity.orValue(null)
        message: field is immutable, except for updating from beta label to GA
