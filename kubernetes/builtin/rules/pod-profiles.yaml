# Seccomp and AppArmor profiles beside the annotations that they have replaced.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-profiles}
spec:
  definitions:
    profiles:
      description: For a new Pod, or a template.
      when: has(self.metadata.annotations) && self.metadata.annotations.exists(key, key.contains('.security.'))
      variables:
        annotations: self.metadata.annotations
      fields:
        spec:
          variables:
            key: "'seccomp.security.alpha.kubernetes.io/pod'"
          use: seccomp
        spec.containers[*], spec.initContainers[*], spec.ephemeralContainers[*]:
          groups:
          - variables: {key: "'container.seccomp.security.alpha.kubernetes.io/' + self.name"}
            use: seccomp
          - variables: {key: "'container.apparmor.security.beta.kubernetes.io/' + self.name"}
            use: appArmor

    annotatedProfiles:
      description: A new Pod's AppArmor profiles were copied into the annotations that it lacked.
      until: '1.33'
      variables:
        containers: self.spec.?initContainers.orValue([]) + self.spec.?containers.orValue([])
        copied: |
          variables.containers.transformList(i, one, i == variables.containers.map(c, c.name).indexOf(one.name),
            [dyn(one.name), dyn(one.?securityContext.?appArmorProfile.or(self.spec.securityContext.?appArmorProfile).orValue(null))]
          ).filter(one, one[1] != null).map(one, ['container.apparmor.security.beta.kubernetes.io/' + string(one[0]),
            one[1].type == 'Localhost' ? string(one[1].?localhostProfile.optMap(name, 'localhost/' + string(name)).orValue('')) :
            {'RuntimeDefault': 'runtime/default', 'Unconfined': 'unconfined'}[?one[1].type].orValue('')]
          ).transformMapEntry(_, one, one[1] != '', {one[0]: one[1]})
      when: |
        self.spec.?os.name.orValue('') != 'windows' && (has(self.spec.securityContext.appArmorProfile) ||
        variables.containers.exists(one, one.?securityContext.?appArmorProfile.hasValue()))
      fields:
        metadata:
          set:
            annotations: |
              cel.bind(given, self.?annotations.orValue({}), optional.ofNonZeroValue(
                sets.union(given.map(key, key), variables.copied.map(key, key)).transformMapEntry(_, key,
                  {key: given[?key].or(variables.copied[?key]).value()})))

    seccomp:
      when: variables.key in variables.annotations
      variables:
        text: variables.annotations[variables.key]
        annotated: |
          variables.text.startsWith('localhost/') ? {'type': 'Localhost', 'localhostProfile': variables.text.split('/', 2)[1]} :
          {'type': {'runtime/default': 'RuntimeDefault', 'docker/default': 'RuntimeDefault', 'unconfined': 'Unconfined'}[?variables.text].orValue('')}
        profile: dyn(self).?securityContext.?seccompProfile.orValue({})
      use: {agreement: {kind: "'seccomp'", field: "'seccompProfile'"}}
      rules:
      - rule: '!variables.warns || size(variables.profile) > 0'
        severity: Warning
        fieldExpression: "(has(dyn(self).containers) ? '^' : '^^^') + 'metadata.annotations[%s]'.format([variables.key])"
        message: non-functional in v1.27+; use the "seccompProfile" field instead

    appArmor:
      when: variables.key in variables.annotations
      variables:
        text: variables.annotations[variables.key]
        annotated: |
          variables.text.startsWith('localhost/') ? {'type': 'Localhost', 'localhostProfile': variables.text.split('/', 2)[1]} :
          {'type': {'runtime/default': 'RuntimeDefault', 'unconfined': 'Unconfined'}[?variables.text].orValue('')}
        isValid: |
          variables.annotated.type != '' &&
          variables.annotated.?localhostProfile.optMap(name, name != '' && name == name.trim() && size(bytes(name)) <= 4095).orValue(true)
        own: dyn(self).?securityContext.?appArmorProfile.orValue({})
        ofPod: dyn(variables.spec).securityContext.?appArmorProfile.orValue({})
        profile: 'size(variables.own) > 0 ? variables.own : variables.ofPod'
        isPods: "['type', 'localhostProfile'].all(field, variables.ofPod[?field] == dyn(variables.annotated)[?field])"
        isLinux: variables.spec.?os.name.orValue('') != 'windows'
      groups:
      - {since: '1.34', use: appArmorWarning}
      # A Pod's own profile has been copied into the annotation.
      - until: '1.33'
        when: "!variables.isPod || ['type', 'localhostProfile'].exists(field, variables.own[?field] != dyn(variables.annotated)[?field])"
        use: appArmorWarning
      - when: variables.isLinux
        use: {agreement: {kind: "'apparmor'", field: "'appArmorProfile'"}}
      # A valid annotation becomes the container's profile, unless it has one or the Pod has the same.
      - when: variables.isPod && variables.isLinux && size(variables.own) == 0 && variables.isValid && !variables.isPods
        set: {securityContext: 'dyn(self).?securityContext.orValue({})'}
        fields:
          securityContext:
            set: {appArmorProfile: variables.annotated}

    appArmorWarning:
      rules:
      - rule: |
          !variables.warns ||
          (variables.isPod ? !variables.isLinux || (size(variables.own) > 0 ? variables.isPods : variables.isValid) : size(variables.profile) > 0)
        severity: Warning
        fieldExpression: "'^^^metadata.annotations[%s]'.format([variables.key])"
        message: deprecated since v1.30; use the "appArmorProfile" field instead

    agreement:
      inputs: {kind: null, field: null, profile: variables.profile, annotated: variables.annotated}
      when: variables.profile.?type.orValue('') in ['Localhost', 'RuntimeDefault', 'Unconfined']
      rules:
      - forEach: |
          variables.profile.type != variables.annotated.type ? ['type'] :
          variables.profile.type == 'Localhost' && variables.profile.?localhostProfile != variables.annotated.?localhostProfile ? ['localhostProfile'] : []
        fieldExpression: "'securityContext.%s.%s'.format([variables.field, item])"
        reason: Forbidden
        messageExpression: "'%s %s in annotation and field must match'.format([variables.kind, item == 'type' ? 'type' : 'profile'])"
