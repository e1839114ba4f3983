# The security contexts of a Pod and of its containers.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-security-context}
spec:
  definitions:
    pod:
      use: common
      fields:
        fsGroup, supplementalGroups[*]: {use: id}
        fsGroupChangePolicy: {enum: [Always, OnRootMismatch]}
        supplementalGroupsPolicy: {droppedWithout: SupplementalGroupsPolicy, enum: [Merge, Strict]}
        seLinuxChangePolicy:
          droppedWithout: SELinuxChangePolicy
          groups:
          - {featureGate: SELinuxMount, enum: [MountOption, Recursive]}
          - featureGate: '!SELinuxMount'
            groups:
            - {when: oldSelf.hasValue(), enum: [MountOption, Recursive]}
            - {when: '!oldSelf.hasValue()', enum: [Recursive]}
        sysctls: {use: sysctls}

    container:
      variables:
        mayEscalate: self.?allowPrivilegeEscalation.orValue(true)
      use: common
      fields:
        privileged:
          when: self
          reportAs: ^
          rules:
          - rule: variables.mayEscalate
            valueExpression: variables.container.securityContext
            message: cannot set `allowPrivilegeEscalation` to false and `privileged` to true
        capabilities.add:
          reportAs: ^^
          rules:
          - rule: "variables.mayEscalate || !('CAP_SYS_ADMIN' in self)"
            valueExpression: variables.container.securityContext
            message: cannot set `allowPrivilegeEscalation` to false and `capabilities.Add` CAP_SYS_ADMIN
        cgroupOptions: {droppedWithout: CgroupOptions}
        procMount:
          enum: [Default, Unmasked]
          rules:
          - rule: self != 'Unmasked' || !variables.spec.?hostUsers.orValue(true)
            message: '`hostUsers` must be false to use `Unmasked`'
      groups:
      - featureGate: '!ProcMountType'
        groups:
        - {during: [create], use: defaultProcMount}
        - during: [update]
          when: |
            ['containers', 'initContainers', 'ephemeralContainers'].all(list, variables.stored[?list].orValue([]).all(one,
              one.?securityContext.?procMount.orValue('Default') == 'Default'))
          use: defaultProcMount

    defaultProcMount:
      set: {procMount: "self.?procMount.optMap(given, 'Default')"}

    common:
      fields:
        runAsUser, runAsGroup: {use: id}
        seccompProfile: {use: seccompProfile}
        appArmorProfile: {use: appArmorProfile}
        windowsOptions:
          fields:
            gmsaCredentialSpecName: {format: dns1123Subdomain}
            gmsaCredentialSpec:
              rules:
              - {rule: self != '', message: gmsaCredentialSpec cannot be an empty string}
              - {rule: size(bytes(self)) <= 65536, message: gmsaCredentialSpec size must be under 64 KiB}
            runAsUserName: {use: pod-os/windowsUser}

    id: {minimum: 0, maximum: 2147483647}

    seccompProfile:
      inputs: {}
      variables:
        profile: self
      rules:
      - rule: self.type != 'Localhost' || has(self.localhostProfile)
        fieldPath: .localhostProfile
        reason: Required
        message: must be set when seccomp type is Localhost
      fields:
        oci: {droppedWithout: SecurityProfileOCI}
        type: {required: type is required when seccompProfile is set, enum: [Localhost, RuntimeDefault, Unconfined]}
        localhostProfile:
          rules:
          - rule: variables.profile.type == 'Localhost'
            valueExpression: variables.profile
            message: can only be set when seccomp type is Localhost
          groups:
          - {when: variables.profile.type == 'Localhost', use: pod-volumes/descending}

    appArmorProfile:
      inputs: {}
      fields:
        type: {required: type is required when appArmorProfile is set, enum: [Localhost, RuntimeDefault, Unconfined]}
      rules:
      - rule: "!has(self.localhostProfile) || !(self.type in ['RuntimeDefault', 'Unconfined'])"
        fieldPath: .localhostProfile
        message: can only be set when AppArmor type is Localhost
      groups:
      - when: self.type == 'Localhost'
        fields:
          localhostProfile:
            required: must be set when AppArmor type is Localhost
            maxLength: 4095
            rules:
            - {rule: self == self.trim(), message: must not be padded with whitespace}

    sysctls:
      variables:
        pattern: r'^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[\./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$'
        wellNamed: self.map(sysctl, size(sysctl.name) <= 253 && sysctl.name.matches(variables.pattern))
        # For each of this spec, and then of the stored one: the namespace that it shares with the host, if any.
        shared: |
          [dyn(variables.spec), variables.stored].map(spec, spec.?securityContext.?sysctls.orValue([]).map(sysctl,
            spec.?hostNetwork.hasValue() && sysctl.name.matches('^net[./]') ? 'hostNetwork' :
            spec.?hostIPC.hasValue() && sysctl.name.matches(
              '^(kernel[./](sem|shm[*]?|shmall|shmmax|shmmni|shm_rmid_forced|msg[*]?|msgmax|msgmnb|msgmni)$|fs([.]mqueue[.]|/mqueue/))'
            ) ? 'hostIPC' : ''))
      rules:
      - forEach: self.duplicateIndexesBy(sysctl, sysctl.name).filter(i, variables.wellNamed[i])
        fieldExpression: "'[%d].name'.format([item])"
        valueExpression: self[item].name
        reason: Duplicate
      fields:
        '[*]':
          key: index
          fields:
            name:
              required: true
              rules:
              - rule: variables.wellNamed[variables.index]
                messageExpression: "'must have at most 253 characters and match regex ' + variables.pattern"
              # A stored spec that has such a one may keep any.
              - rule: variables.shared[0][variables.index] == '' || variables.shared[1].exists(field, field != '')
                messageExpression: "\"may not be specified when '%s' is true\".format([variables.shared[0][variables.index]])"
