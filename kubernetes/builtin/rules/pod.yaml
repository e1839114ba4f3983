# A Pod, and what it shares with the templates of workloads.
#
# An expression is compiled when an object first reaches it. So in the pod-*.yaml files a rare check
# stands under the field that calls for it, and reads the rest through variables.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod}
spec:
  targets:
  - {kind: Pod}
  scope: Namespaced
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]
  variables:
    metadata: self.metadata
    spec: self.spec

  fields:
    metadata.annotations: {use: pod-annotations/annotations}
    spec:
      use: [defaults, pod-volumes/claimNames, {spec: {isPod: true}}, pod-volumes/claimReferences]
      fields:
        resourceClaims:
          when: variables.metadata.?annotations[?'kubernetes.io/config.mirror'].hasValue()
          reportAs: ^^[]
          forbidden: static pods do not support resource claims
        containers[*].image, initContainers[*].image: {use: pod-containers/trimmedImage}

  groups:
  - {during: [create], use: creation}
  - {during: [update, '!ephemeralcontainers'], use: pod-updates/updates}

  definitions:
    defaults:
      description: Those that a template does not get.
      set:
        terminationGracePeriodSeconds: 'self.terminationGracePeriodSeconds < 0 ? 1 : self.terminationGracePeriodSeconds'
      fields:
        enableServiceLinks: {default: true}
        containers[*].resources, initContainers[*].resources:
          computedDefaults: {requests: 'self.?limits'}
      groups:
      - when: has(self.hostNetwork)
        fields:
          containers[*].ports[*], initContainers[*].ports[*]:
            computedDefaults: {hostPort: optional.ofNonZeroValue(self.containerPort)}

    creation:
      variables: {isPod: 'true', warns: 'true'}
      use: [pod-profiles/profiles, pod-profiles/annotatedProfiles, pod-warnings/warnings]
      fields:
        metadata.name:
          when: size(self) > 63 || self.contains('.')
          rules:
          - severity: Warning
            messageExpression: |
              format.dns1123Label().validate(self).optMap(faults,
                "this is used in the Pod's hostname, which can result in surprising behavior; " +
                'a DNS label is recommended: [' + faults.join(' ') + ']')
        spec:
          fields:
            ephemeralContainers: {forbidden: cannot be set on create}
            nodeName:
              when: has(variables.spec.schedulingGates)
              forbidden: cannot be set until all schedulingGates have been cleared
            topologySpreadConstraints[*]:
              featureGate: MatchLabelKeysInPodTopologySpreadSelectorMerge
              use: pod-affinity/mergedLabelKeys
            affinity.podAffinity, affinity.podAntiAffinity:
              fields:
                requiredDuringSchedulingIgnoredDuringExecution[*]: {use: pod-affinity/mergedLabelKeys}
                preferredDuringSchedulingIgnoredDuringExecution[*].podAffinityTerm: {use: pod-affinity/mergedLabelKeys}

    template:
      description: For a PodTemplateSpec.
      inputs:
        # An update warns only if it raises the generation, which a workload knows better.
        warns: oldSelf != optional.of(self)
        # A StatefulSet gives its Pods a volume for each of these claims, and their host names.
        claims: []
        checksHostname: true
      variables:
        spec: self.spec
        isPod: 'false'
      fields:
        metadata: {use: templateMetadata}
        spec: {use: {spec: {claims: variables.claims, checksHostname: variables.checksHostname}}}
        spec.ephemeralContainers: {forbidden: ephemeral containers not allowed in pod template}
      groups:
      - use: pod-profiles/profiles
      - {when: variables.warns, use: templateWarnings}

    templateMetadata:
      fields:
        labels: {reportAs: ^^labels, use: meta/labels}
        annotations: {reportAs: ^^annotations, use: [meta/annotations, pod-annotations/annotations]}

    templateWarnings:
      inputs: {}
      variables:
        spec: self.spec
      use: pod-warnings/warnings
      fields:
        spec.terminationGracePeriodSeconds:
          rules:
          - {rule: self >= 0, severity: Warning, message: must be >= 0; negative values are invalid and will be treated as 1}

    spec:
      description: For a PodSpec.
      inputs: {isPod: false, claims: [], checksHostname: true}
      variables:
        spec: self
        # Empty on a create. Several checks spare a spec that already fails them.
        stored: dyn(oldSelf.orValue(dyn({})))
      computedDefaults: {serviceAccountName: 'self.?serviceAccount'}
      set: {serviceAccount: 'self.?serviceAccountName'}
      use: [pod-volumes/volumes, pod-containers/containers, pod-dns/dns, pod-scheduling/scheduling, pod-os/os]
      fields:
        activeDeadlineSeconds: {minimum: 1, maximum: 2147483647}
        hostnameOverride: {droppedWithout: HostnameOverride, use: pod-dns/override}
        evictionResponders: {droppedWithout: EvictionRequestAPI}
        schedulingGroup, workloadRef: {droppedWithout: GenericWorkload}
        podNetwork:
          groups:
          - {when: self == 'Default', droppedWithout: NetworkIsolatedPods}
          - featureGate: '!NetworkIsolatedPods'
            when: '!has(variables.stored.podNetwork)'
            forbidden: the NetworkIsolatedPods feature gate is disabled
        overhead: {use: pod-resources/overhead}
        readinessGates[*].conditionType: {format: qualifiedName}
        resourceClaims: {droppedWithout: DynamicResourceAllocation, use: pod-resources/resourceClaims}
        restartPolicy: {default: Always, enum: [Always, OnFailure, Never]}
        runtimeClassName, serviceAccountName: {format: dns1123Subdomain}
        securityContext: {default: {}, use: pod-security-context/pod}
        terminationGracePeriodSeconds: {default: 30}
      groups:
      # Its defaults come from those of the containers.
      - fields:
          resources: {droppedWithout: PodLevelResources, use: pod-level-resources/resources}
