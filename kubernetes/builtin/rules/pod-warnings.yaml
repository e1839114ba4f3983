# What the server warns of in a new Pod, or in a template.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-warnings}
spec:
  definitions:
    warnings:
      description: For a Pod or a template.
      fields:
        metadata.annotations: {use: annotations}
        spec: {use: spec}

    annotations:
      inputs: {}
      fields:
        "['scheduler.alpha.kubernetes.io/critical-pod']":
          rules:
          - {severity: Warning, message: non-functional in v1.16+; use the "priorityClassName" field instead}
        "['security.alpha.kubernetes.io/sysctls'], ['security.alpha.kubernetes.io/unsafe-sysctls']":
          rules:
          - {severity: Warning, message: non-functional in v1.11+; use the "sysctls" field instead}

    spec:
      inputs: {}
      use: pod-ports/warnings
      fields:
        containers[*], initContainers[*]: {use: container}
        overhead.memory, overhead.ephemeral-storage: {use: core/wholeBytes}
        volumes[*]: {use: volume}

        nodeSelector[*]: {key: label, use: {core/nodeLabel: {label: variables.label, namesLabel: false}}}
        topologySpreadConstraints[*]: {use: selectsPods}
        topologySpreadConstraints[*].topologyKey: {use: {core/nodeLabel: {label: self}}}
        affinity.podAffinity, affinity.podAntiAffinity:
          fields:
            requiredDuringSchedulingIgnoredDuringExecution[*]: {use: selectsPods}
            preferredDuringSchedulingIgnoredDuringExecution[*].podAffinityTerm: {use: selectsPods}
        affinity.nodeAffinity: {use: nodeAffinity}

        dnsConfig.nameservers[*], hostAliases[*].ip: {use: ip/addressWarnings}
        hostAliases: {use: hostAliases}
        imagePullSecrets: {use: pullSecrets}
        imagePullSecrets[*].name: {severity: Warning, required: invalid empty name ""}

    nodeAffinity:
      fields:
        requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[*].matchExpressions[*].key:
          use: {core/nodeLabel: {label: self}}
        preferredDuringSchedulingIgnoredDuringExecution[*].preference.matchExpressions[*]:
          fields:
            key: {use: {core/nodeLabel: {label: self}}}
            values[*]:
              since: '1.33'
              rules:
              - severity: Warning
                messageExpression: format.labelValue().validate(self).orValue([]).map(fault, self + ' is invalid, ' + fault)

    hostAliases:
      rules:
      - forEach: self.duplicateIndexesBy(alias, alias.ip)
        severity: Warning
        fieldExpression: "'[%d].ip'.format([item])"
        messageExpression: "'duplicate ip ' + strings.quote(self[item].ip)"

    pullSecrets:
      rules:
      - forEach: self.duplicateIndexesBy(secret, secret.?name.orValue(''))
        severity: Warning
        fieldExpression: "'[%d].name'.format([item])"
        messageExpression: "'duplicate name ' + strings.quote(self[item].?name.orValue(''))"

    selectsPods:
      fields:
        labelSelector: {severity: Warning, required: a null labelSelector results in matching no pod}

    container:
      inputs: {}
      fields:
        resources:
          when: |
            has(self.limits) && self.limits.exists(name, amount, (amount.endsWith('m') || amount.endsWith('e-3')) && name != 'cpu') ||
            has(self.requests) && self.requests.exists(name, amount, (amount.endsWith('m') || amount.endsWith('e-3')) && name != 'cpu')
          fields:
            limits, requests:
              fields:
                memory, ephemeral-storage: {use: core/wholeBytes}
        env: {when: '!self.isUniqueBy(variable, variable.name)', use: hiddenVariables}

    hiddenVariables:
      rules:
      - forEach: self.duplicateIndexesBy(variable, variable.name)
        # One that adds to the earlier value is meant.
        rule: |
          cel.bind(reference, '$(' + self[item].name + ')', cel.bind(value, self[item].?value.orValue(''),
            value.contains(reference) && value != reference))
        severity: Warning
        fieldExpression: "'[%d]'.format([item])"
        messageExpression: "'hides previous definition of %s, which may be dropped when using apply'.format([strings.quote(self[item].name)])"

    volume:
      use: core/deprecatedSources
      variables:
        volume: self
      fields:
        flocker, quobyte: {use: {core/deprecated: {since: '1.22', gone: '1.25'}}}
        gitRepo:
          groups:
          - {until: '1.32', rules: [{severity: Warning, message: deprecated in v1.11}]}
          - {since: '1.33', rules: [{severity: Warning, message: 'deprecated in v1.11, and disabled by default in v1.33+'}]}
        ephemeral.volumeClaimTemplate.spec.resources:
          fields:
            limits.storage, requests.storage: {use: core/wholeBytes}
        configMap.items:
          when: size(self) > 1
          use: {overlaps: {source: "'ConfigMap ' + strings.quote(variables.volume.configMap.?name.orValue(''))"}}
        secret.items:
          when: size(self) > 1
          use: {overlaps: {source: "'Secret ' + strings.quote(variables.volume.secret.?secretName.orValue(''))"}}
        downwardAPI.items:
          when: size(self) > 1
          use: {overlaps: {source: "'DownwardAPI'"}}
        projected.sources: {use: projected}

    projected:
      since: '1.32'
      variables:
        files: |
          self.map(source,
            source.?configMap.?items.orValue([]).map(file, [file.path, 'ConfigMap ' + strings.quote(source.configMap.?name.orValue(''))]) +
            source.?secret.?items.orValue([]).map(file, [file.path, 'Secret ' + strings.quote(source.secret.?name.orValue(''))]) +
            source.?downwardAPI.?items.orValue([]).map(file, [file.path, 'DownwardAPI']) +
            (has(source.serviceAccountToken) ? [[source.serviceAccountToken.path, 'ServiceAccountToken']] : [])).flatten()
      use: {overlaps: {source: "'Projected'", files: variables.files}}
      fields:
        '[*]':
          reportAs: ^^^^^^^^^^^^
          rules:
          - rule: size(dyn(self)) > 0
            severity: Warning
            messageExpression: "'volume \"%s\" (Projected) has no sources provided'.format([variables.volume.name])"

    overlaps:
      description: Two files of a volume have one path, or one lies below the other.
      since: '1.32'
      inputs:
        volume: variables.volume
        source: null
        # The path of each, and where it is from.
        files: self.map(file, [file.path, ''])
      # These warnings name no field.
      reportAs: ^^^^^^^^^^^^
      variables:
        paths: variables.files.map(file, file[0].find('(?s)^.*[^/]'))
        # Each path, and the directories above it.
        lines: |
          variables.paths.map(one, cel.bind(steps, one.split('/'), lists.range(size(steps)).map(n, steps.slice(0, n + 1).join('/'))))
        shown: |
          variables.paths.transformList(i, one, strings.quote(one) + (variables.files[i][1] == '' ? '' : ' (' + variables.files[i][1] + ')'))
        shared: |
          sets.union(variables.paths.duplicates(),
            sets.intersection(variables.paths, variables.lines.map(line, line.slice(0, size(line) - 1)).flatten()))
        # Each is compared with the others, so only the first are told.
        suspects: |
          variables.lines.transformList(i, line, sets.intersects(line, variables.shared), i).transformList(n, i, n < 50, i)
      rules:
      - forEach: variables.suspects
        severity: Warning
        messageExpression: |
          variables.suspects.map(i,
            i < item && (variables.paths[i] in variables.lines[item] || variables.paths[item] in variables.lines[i]),
            'volume "%s" (%s): overlapping paths: %s with %s'.format([
              variables.volume.name, variables.source, variables.shown[item], variables.shown[i]]))
