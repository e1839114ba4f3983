# The Pod Security Standards. The server names every violation in one message.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-security-standards}
spec:
  definitions:
    check:
      inputs: {pod: variables.pod, release: variables.release, level: null, version: null, denies: false}
      variables:
        isPinned: variables.version.matches(r'^v1\.(0|[1-9]\d{0,8})$')
        minor: 'variables.isPinned ? math.least(int(variables.version.substring(3)), variables.release) : variables.release'
        # A level that cannot be read is the strictest.
        isRestricted: variables.level != 'baseline'
        spec: variables.pod.spec
        annotations: dyn(variables.pod.?metadata.?annotations.orValue({}))
        containers: |
          [variables.spec.?initContainers, variables.spec.?containers, variables.spec.?ephemeralContainers]
            .map(list, list.orValue([]).map(c, c)).flatten()
        # The security context of the Pod, under the name '', and then those of its containers.
        contexts: |
          [{'name': dyn(''), 'is': variables.spec.?securityContext.orValue({})}] +
          variables.containers.map(c, {'name': c.name, 'is': c.?securityContext.orValue({})})
        ofContainers: variables.contexts.slice(1, size(variables.contexts))
        volumes: variables.spec.?volumes.orValue([]).map(volume, volume)
        # From v1.25, what only Linux has is not asked of a Windows Pod.
        isLinux: variables.minor < 25 || variables.spec.?os.?name.orValue('') != 'windows'

        # From v1.35, root in a user namespace is no fault.
        isConfined: variables.minor >= 35 && !variables.spec.?hostUsers.orValue(true)

        # Each check gives a list of findings. A finding is three lists: a text, the names of those at
        # fault, and the values at fault. With no name, there is nothing to say. In the text, WHO and
        # VALUES stand for the lists, and USE and (S) follow their numbers.
        appArmor: |
          cel.bind(bad, variables.contexts.filter(c, !(c.is.?appArmorProfile.type.orValue('Localhost') in ['RuntimeDefault', 'Localhost'])),
          cel.bind(keys, variables.annotations.map(key, string(key)).sort().filter(key,
              key.startsWith('container.apparmor.security.beta.kubernetes.io/') &&
              !variables.annotations[key].matches('^(runtime/default$|localhost/|$)')),
            [[['forbidden AppArmor profile(S) (WHO must not set AppArmor profile type to VALUES)'],
              bad.map(c, string(c.name)) + (keys == [] ? [] : [size(keys) == 1 ? ' annotation' : ' annotations']),
              bad.map(c, string(c.is.appArmorProfile.type)).distinct().sort() +
                keys.map(key, key + '=' + strings.quote(variables.annotations[key]))]]))
        usualCapabilities: |
          variables.isRestricted && variables.minor >= 22 ? ['NET_BIND_SERVICE'] :
          ['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'SETFCAP',
           'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT']
        addedCapabilities: |
          cel.bind(added, variables.ofContainers.map(c, c.is.?capabilities.?add.orValue([])
              .map(name, string(name)).filter(name, !(name in variables.usualCapabilities))),
            [variables.ofContainers.transformList(i, c, added[i] != [], string(c.name)), sets.union(added.flatten(), []).sort()])
        capabilities: |
          variables.isRestricted && variables.minor >= 22 ? [] :
          [[['non-default capabilities (WHO must not include VALUES in securityContext.capabilities.add)']] + variables.addedCapabilities]
        hostNamespaces: |
          cel.bind(shared, ['hostNetwork', 'hostPID', 'hostIPC'].filter(name, name in variables.spec),
            [[['host namespaces (%s)'.format([shared.map(name, name + '=true').join(', ')])], shared, []]])
        hostPaths: |
          cel.bind(names, variables.volumes.filter(volume, has(volume.hostPath)).map(volume, string(volume.name)),
            variables.isRestricted ? [] : [[['hostPath volumes (volume(S) VALUES)'], names, names]])
        hostPorts: |
          cel.bind(ports, variables.containers.map(c, c.?ports.orValue([]).filter(port, has(port.hostPort)).map(port, string(port.hostPort))),
          cel.bind(all, sets.union(ports.flatten(), []).sort(),
            [[['hostPort (WHO USE hostPort(S) %s)'.format([all.join(', ')])],
              variables.containers.transformList(i, c, ports[i] != [], string(c.name)), all]]))
        probeHosts: |
          variables.minor < 34 ? [] :
          cel.bind(hosts, variables.containers.map(c,
              [c.?livenessProbe, c.?readinessProbe, c.?startupProbe, c.?lifecycle.?postStart, c.?lifecycle.?preStop]
                .map(handler, [?handler.?httpGet.?host, ?handler.?tcpSocket.?host].map(host, string(host))).flatten()),
            [[['probe or lifecycle host (WHO USE probe or lifecycle host(S) VALUES)'],
              variables.containers.transformList(i, c, hosts[i] != [], string(c.name)).sort(),
              sets.union(hosts.flatten(), []).sort()]])
        privileged: |
          [[['privileged (WHO must not set securityContext.privileged=true)'],
            variables.ofContainers.filter(c, c.is.?privileged.orValue(false)).map(c, string(c.name)), []]]
        procMount: |
          variables.isConfined && !variables.isRestricted ? [] :
          cel.bind(bad, variables.ofContainers.filter(c, c.is.?procMount.orValue('Default') != 'Default'),
            [[['procMount (WHO must not set securityContext.procMount to VALUES)'],
              bad.map(c, string(c.name)), bad.map(c, string(c.is.procMount)).distinct().sort()]])
        seLinux: |
          cel.bind(usual, ['', 'container_t', 'container_init_t', 'container_kvm_t'] + (variables.minor < 31 ? [] : ['container_engine_t']),
          cel.bind(bad, variables.contexts.filter(c, c.is.?seLinuxOptions.optMap(options,
              has(options.user) || has(options.role) || !(options.?type.orValue('') in usual)).orValue(false)),
          cel.bind(types, sets.difference(bad.map(c, string(c.is.seLinuxOptions.?type.orValue(''))), usual).sort(),
            [[['seLinuxOptions (WHO set forbidden securityContext.seLinuxOptions: %s)'.format([
                ((types == [] ? [] : ['type(S) VALUES']) +
                 ['user', 'role'].filter(name, bad.exists(c, name in c.is.seLinuxOptions)).map(name, name + ' may not be set')).join('; ')])],
              bad.map(c, string(c.name)), types]])))
        seccompAnnotations: |
          cel.bind(bad, (['seccomp.security.alpha.kubernetes.io/pod'] +
              variables.containers.map(c, 'container.seccomp.security.alpha.kubernetes.io/' + string(c.name)))
            .filter(key, !variables.annotations[?key].orValue('localhost/').matches('^((runtime|docker)/default$|localhost/)'))
            .map(key, key + '=' + strings.quote(variables.annotations[key])).sort(),
            [[['seccompProfile (forbidden annotation(S) %s)'.format([bad.join(', ')])], bad, bad]])
        seccompProfiles: |
          cel.bind(bad, variables.contexts.filter(c, !(c.is.?seccompProfile.type.orValue('Localhost') in ['RuntimeDefault', 'Localhost'])),
            [[['seccompProfile (WHO must not set securityContext.seccompProfile.type to VALUES)'],
              bad.map(c, string(c.name)), bad.map(c, string(c.is.seccompProfile.type)).distinct().sort()]])
        seccomp: 'variables.minor < 19 ? variables.seccompAnnotations : variables.isRestricted ? [] : variables.seccompProfiles'
        sysctls: |
          cel.bind(safeFrom, {
              'kernel.shm_rmid_forced': 0, 'net.ipv4.ip_local_port_range': 0, 'net.ipv4.tcp_syncookies': 0,
              'net.ipv4.ping_group_range': 0, 'net.ipv4.ip_unprivileged_port_start': 0,
              'net.ipv4.ip_local_reserved_ports': 27,
              'net.ipv4.tcp_keepalive_time': 29, 'net.ipv4.tcp_fin_timeout': 29, 'net.ipv4.tcp_keepalive_intvl': 29,
              'net.ipv4.tcp_keepalive_probes': 29,
              'net.ipv4.tcp_rmem': 32, 'net.ipv4.tcp_wmem': 32,
              'net.ipv4.tcp_slow_start_after_idle': 37, 'net.ipv4.tcp_notsent_lowat': 37},
          cel.bind(bad, variables.contexts[0].is.?sysctls.orValue([]).map(sysctl, string(sysctl.name))
              .filter(name, !(name in safeFrom && safeFrom[name] <= variables.minor)),
            [[['forbidden sysctls (%s)'.format([bad.join(', ')])], bad, []]]))
        hostProcess: |
          [[['hostProcess (WHO must not set securityContext.windowsOptions.hostProcess=true)'],
            variables.contexts.filter(c, c.is.?windowsOptions.?hostProcess.orValue(false)).map(c, string(c.name)), []]]

        escalation: |
          variables.minor < 8 || !variables.isLinux ? [] :
          [[['allowPrivilegeEscalation != false (WHO must set securityContext.allowPrivilegeEscalation=false)'],
            variables.ofContainers.filter(c, c.is.?allowPrivilegeEscalation.orValue(true)).map(c, string(c.name)), []]]
        droppedCapabilities: |
          variables.minor < 22 || !variables.isLinux ? [] :
          cel.bind(keeping, variables.ofContainers.filter(c, !('ALL' in c.is.?capabilities.?drop.orValue([]))).map(c, string(c.name)),
          cel.bind(both, keeping != [] && variables.addedCapabilities[0] != [],
            [[['unrestricted capabilities (WHO must set securityContext.capabilities.drop=["ALL"]' + (both ? ';' : ')')], keeping, []],
             [[(both ? '' : 'unrestricted capabilities (') + 'WHO must not include VALUES in securityContext.capabilities.add)']] +
               variables.addedCapabilities]))
        volumeTypes: |
          cel.bind(bad, variables.volumes.filter(volume, !volume.exists(field,
              field in ['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim', 'projected', 'secret'])),
          cel.bind(names, bad.map(volume, string(volume.name)),
            [[['restricted volume types (%s %s USE restricted volume type(S) VALUES)'.format([
                size(names) == 1 ? 'volume' : 'volumes', names.map(name, strings.quote(name)).join(', ')])],
              names, sets.difference(bad.map(volume, volume.map(field, string(field))).flatten(), ['name']).sort()]]))
        nonRoot: |
          variables.isConfined ? [] :
          cel.bind(bad, variables.contexts.filter(c, !c.is.?runAsNonRoot.orValue(true)).map(c, string(c.name)),
            bad != [] || has(variables.contexts[0].is.runAsNonRoot) ?
            [[['runAsNonRoot != true (WHO must not set securityContext.runAsNonRoot=false)'], bad, []]] :
            [[['runAsNonRoot != true (pod or WHO must set securityContext.runAsNonRoot=true)'],
              variables.ofContainers.filter(c, !has(c.is.runAsNonRoot)).map(c, string(c.name)), []]])
        rootUser: |
          variables.minor < 23 || variables.isConfined ? [] :
          [[['runAsUser=0 (WHO must not set runAsUser=0)'],
            variables.contexts.filter(c, c.is.?runAsUser.orValue(1) == 0).map(c, string(c.name)), []]]
        requiredSeccomp: |
          variables.minor < 19 || !variables.isLinux ? [] :
          variables.seccompProfiles[0][1] != [] || has(variables.contexts[0].is.seccompProfile) ? variables.seccompProfiles :
          [[['seccompProfile (pod or WHO must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")'],
            variables.ofContainers.filter(c, !has(c.is.seccompProfile)).map(c, string(c.name)), []]]

        findings: |
          (variables.appArmor + variables.capabilities + variables.hostNamespaces + variables.hostPaths + variables.hostPorts +
           variables.probeHosts + variables.privileged + (variables.isRestricted && variables.minor >= 35 ? [] : variables.procMount) + variables.seLinux + variables.seccomp +
           variables.sysctls + variables.hostProcess +
           (!variables.isRestricted ? [] :
            variables.escalation + variables.droppedCapabilities + (variables.minor >= 35 ? variables.procMount : []) +
            variables.volumeTypes + variables.nonRoot +
            variables.rootUser + variables.requiredSeccomp)
          ).filter(finding, finding[1] != [])
      groups:
      - when: variables.findings != []
        variables:
          # A name that starts with a space is not a container's.
          said: |
            'PodSecurity "%s:%s": '.format([variables.isRestricted ? 'restricted' : 'baseline', variables.isPinned ? variables.version : 'latest']) +
            variables.findings.map(finding,
              cel.bind(containers, finding[1].filter(name, name != '' && !name.startsWith(' ')), finding[0][0]
                .replace('WHO', (('' in finding[1] ? ['pod'] : []) +
                  (containers == [] ? [] : [(size(containers) == 1 ? 'container "' : 'containers "') + containers.join('", "') + '"']) +
                  finding[1].filter(name, name.startsWith(' ')).map(name, name.trim())).join(' and '))
                .replace('USE', size(finding[1]) == 1 ? 'uses' : 'use')
                .replace('(S)', size(finding[2]) == 1 ? '' : 's')
                .replace('VALUES', '"' + finding[2].join('", "') + '"'))
            ).join(', ').replace('"];, ', '"]; ')
        groups:
        - when: variables.denies
          rules:
          - {reason: Forbidden, messageExpression: "'violates ' + variables.said"}
        - when: '!variables.denies'
          rules:
          - {severity: Warning, messageExpression: "'would violate ' + variables.said"}
