# What a Pod's operating system and the namespaces that it shares with its host allow.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-os}
spec:
  definitions:
    os:
      description: For a Pod's spec.
      fields:
        hostUsers: {droppedWithout: UserNamespacesSupport}
        os.name:
          groups:
          - {until: '1.33', required: cannot be empty}
          - {since: '1.34', required: true}
        shareProcessNamespace:
          reportAs: ^securityContext.shareProcessNamespace
          rules:
          - {rule: '!self || !has(variables.spec.hostPID)', message: ShareProcessNamespace and HostPID cannot both be enabled}
      groups:
      - when: has(self.os)
        groups:
        - when: self.os.name != ''
          fields:
            os.name: {reportAs: ^, enum: [linux, windows]}
        - {when: self.os.name == 'linux', use: linux}
        - {when: self.os.name == 'windows', use: windows}
      - {when: has(self.hostUsers) && !self.hostUsers, use: userNamespace}
      - when: |
          has(self.securityContext.windowsOptions) ||
          has(self.containers) && self.containers.exists(one, has(one.securityContext) && has(one.securityContext.windowsOptions)) ||
          has(self.initContainers) && self.initContainers.exists(one, has(one.securityContext) && has(one.securityContext.windowsOptions)) ||
          has(self.ephemeralContainers)
        use: hostProcess

    linux:
      fields:
        securityContext, containers[*].securityContext, initContainers[*].securityContext, ephemeralContainers[*].securityContext:
          fields:
            windowsOptions: {forbidden: windows options cannot be set for a linux pod}

    windows:
      fields:
        hostUsers, hostPID, hostIPC, shareProcessNamespace: {forbidden: &windows cannot be set for a windows pod}
        securityContext:
          fields:
            appArmorProfile, seccompProfile, seLinuxOptions, seLinuxChangePolicy, sysctls: {forbidden: *windows}
            runAsUser, runAsGroup, fsGroup, fsGroupChangePolicy, supplementalGroups, supplementalGroupsPolicy: {forbidden: *windows}
        containers[*].securityContext, initContainers[*].securityContext, ephemeralContainers[*].securityContext:
          fields:
            appArmorProfile, seccompProfile, seLinuxOptions, capabilities, procMount: {forbidden: *windows}
            runAsUser, runAsGroup, privileged, allowPrivilegeEscalation, readOnlyRootFilesystem: {forbidden: *windows}

    userNamespace:
      groups:
      - until: '1.33'
        fields:
          hostNetwork: {forbidden: &former when `pod.Spec.HostUsers` is false}
          hostPID: {reportAs: ^HostPID, forbidden: *former}
          hostIPC: {reportAs: ^HostIPC, forbidden: *former}
      - since: '1.34'
        fields:
          hostNetwork: {forbidden: &users when `hostUsers` is false}
          hostPID: {reportAs: ^HostPID, forbidden: *users}
          hostIPC: {reportAs: ^HostIPC, forbidden: *users}
      - since: "1.34"
        # A stored spec that has both may keep them.
        when: |
          oldSelf.?hostUsers.orValue(true) || ['initContainers', 'containers', 'ephemeralContainers'].all(list,
            dyn(oldSelf.value())[?list].orValue([]).all(container, !has(container.volumeDevices)))
        fields:
          containers[*].volumeDevices, initContainers[*].volumeDevices, ephemeralContainers[*].volumeDevices: {forbidden: *users}

    hostProcess:
      variables:
        containers: "['initContainers', 'containers', 'ephemeralContainers'].map(list, dyn(self)[?list].orValue([])).flatten()"
        ofPod: self.securityContext.?windowsOptions.?hostProcess
        ofEach: variables.containers.map(one, bool(one.?securityContext.?windowsOptions.?hostProcess.orValue(variables.ofPod.orValue(false))))
      fields:
        containers[*], initContainers[*], ephemeralContainers[*]:
          fields:
            securityContext.windowsOptions.hostProcess:
              rules:
              - rule: self == variables.ofPod.orValue(self)
                messageExpression: "'pod hostProcess value must be identical if both are specified, was %s'.format([!self])"
      groups:
      - when: true in variables.ofEach
        rules:
        - rule: '!(false in variables.ofEach)'
          valueExpression: "''"
          message: If pod contains any hostProcess containers then all containers must be HostProcess containers
        - rule: has(self.hostNetwork)
          fieldPath: .hostNetwork
          valueExpression: 'false'
          message: hostNetwork must be true if pod contains any hostProcess containers

    windowsUser:
      description: USER or DOMAIN\USER.
      inputs: {}
      variables:
        parts: self.split('\\')
        user: variables.parts[size(variables.parts) - 1]
        fault: |
          self == '' ? 'be an empty string' :
          self.matches('[[:cntrl:]]') ? 'contain control characters' :
          size(variables.parts) > 2 ? 'contain more than one backslash' : ''
      rules:
      - {rule: variables.fault == '', messageExpression: "'runAsUserName cannot ' + variables.fault"}
      groups:
      - when: variables.fault == '' && size(variables.parts) == 2
        rules:
        - {rule: 'size(bytes(variables.parts[0])) < 256', message: runAsUserName's Domain length must be under 256 characters}
        - rule: |
            variables.parts[0].matches(r'^[^/:*?"<>|.][^/:*?"<>|]{0,14}$') ||
            variables.parts[0].split('.').all(label, size(label) <= 63 && label.matches('^[[:alnum:]]([[:alnum:]-]*[[:alnum:]])?$'))
          message: runAsUserName's Domain doesn't match the NetBios nor the DNS format
      - when: variables.fault == ''
        rules:
        - {rule: variables.user != '', message: runAsUserName's User cannot be empty}
        - {rule: size(bytes(variables.user)) <= 104, message: runAsUserName's User length must not be longer than 104 characters}
        - {rule: "!variables.user.matches('^[. ]+$')", message: runAsUserName's User cannot contain only periods or spaces}
        - rule: |
            !variables.user.matches(r'["/:;|=,+*?<>@\[\]]')
          message: 'runAsUserName''s User cannot contain the following characters: "/\:;|=,+*?<>@[]'
