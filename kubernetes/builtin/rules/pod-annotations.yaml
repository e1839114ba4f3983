# The annotations of a Pod or a template that have a meaning.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-annotations}
spec:
  definitions:
    annotations:
      inputs: {spec: variables.spec}
      fields:
        "['kubernetes.io/config.mirror']":
          rules:
          - {rule: has(variables.spec.nodeName), message: must set spec.nodeName if mirror pod annotation is set}
        "['controller.kubernetes.io/pod-deletion-cost']":
          variables:
            areValid: |
              [self, oldSelf.orValue('0')].map(cost,
                cost.matches(r'^(0|-0*\d{1,10}|[1-9]\d{0,9})$') && int(cost) >= -2147483648 && int(cost) <= 2147483647)
          rules:
          # A stored object that has an invalid one may keep any.
          - {rule: 'variables.areValid[0] || !variables.areValid[1]', message: must be a 32bit integer}
        '[*]':
          key: key
          when: variables.key.contains('.security.')
          groups:
          - when: |
              variables.key == 'seccomp.security.alpha.kubernetes.io/pod' ||
              variables.key.startsWith('container.seccomp.security.alpha.kubernetes.io/')
            use: seccomp
          - {when: variables.key.startsWith('container.apparmor.security.beta.kubernetes.io/'), use: appArmor}

    seccomp:
      variables:
        file: self.substring(size('localhost/'))
        isLocal: self.startsWith('localhost/')
      rules:
      - fieldExpression: "'^' + variables.key"
        valueExpression: 'variables.isLocal ? variables.file : self'
        messageExpression: |
          variables.isLocal
            ? [path.isAbs(variables.file) ? 'must be a relative path' : '', path.hasBacksteps(variables.file) ? "must not contain '..'" : '']
            : [self in ['runtime/default', 'docker/default', 'unconfined'] ? '' : 'must be a valid seccomp profile']

    appArmor:
      variables:
        name: variables.key.split('/', 2)[1]
      rules:
      - rule: |
          ['initContainers', 'containers', 'ephemeralContainers'].exists(list,
            dyn(variables.spec)[?list].orValue([]).exists(container, container.name == variables.name))
        valueExpression: variables.name
        message: container not found
      - rule: self in ['', 'runtime/default', 'unconfined'] || self.startsWith('localhost/')
        messageExpression: "'invalid AppArmor profile name: ' + strings.quote(self)"
