# Part of what kube-apiserver 1.34 does to a Pod. docs/built-in-kinds.md lists what is left out.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod}
spec:
  targets:
  - {kind: Pod}
  scope: Namespaced
  nameFormat: dns1123Subdomain
  during: [create, update]
  use: core/finalizers
  variables:
    name: self.metadata.?name.orValue('')

  fields:
    metadata.name:
      during: [create]
      rules:
      - severity: Warning
        messageExpression: |
          format.dns1123Label().validate(self).optMap(faults,
            "this is used in the Pod's hostname, which can result in surprising behavior; " +
            'a DNS label is recommended: [' + faults.join(' ') + ']')

    spec:
      use: {spec: {podName: variables.name}}
      variables:
        hostNetwork: has(self.hostNetwork)
      fields:
        enableServiceLinks: {default: true}
        ephemeralContainers: {during: [create], forbidden: cannot be set on create}
        containers[*], initContainers[*]:
          fields:
            image:
              rules:
              - {rule: self == self.trim(), message: must not have leading or trailing whitespace}
            resources:
              computedDefaults: {requests: 'self.?limits'}
            ports[*]:
              when: variables.hostNetwork
              computedDefaults: {hostPort: optional.ofNonZeroValue(self.containerPort)}

  definitions:
    template:
      description: For a PodTemplateSpec.
      inputs: {}
      fields:
        metadata.labels: {reportAs: ^^labels, use: meta/labels}
        metadata.annotations: {reportAs: ^^annotations, use: meta/annotations}
        spec: {use: spec}
        spec.ephemeralContainers: {forbidden: ephemeral containers not allowed in pod template}

    spec:
      description: For a PodSpec, in a Pod or in a template, which has no name.
      inputs: {podName: "''"}
      use: [{pod-volumes/volumes: {podName: variables.podName}}, pod-containers/containers, dns, tolerations, nodeSelector]
      fields:
        restartPolicy: {default: Always, enum: [Always, OnFailure, Never]}
        schedulerName: {default: default-scheduler}
        securityContext: {default: {}}
        terminationGracePeriodSeconds: {default: 30}
        hostname, subdomain: {format: dns1123Label}
        nodeName, priorityClassName, runtimeClassName, serviceAccountName: {format: dns1123Subdomain}
        activeDeadlineSeconds: {minimum: 1, maximum: 2147483647}
        preemptionPolicy:
          groups:
          - {when: self == '', required: true}
          - {when: self != '', enum: [PreemptLowerPriority, Never]}

    nodeSelector:
      fields:
        nodeSelector[*]:
          key: label
          groups:
          - reportAs: ^
            format: labelValue
            rules:
            - {messageExpression: format.qualifiedName().validate(variables.label), valueExpression: variables.label}
          - during: [create]
            use: {core/nodeLabel: {label: variables.label, namesLabel: false}}

    tolerations:
      fields:
        tolerations[*]:
          variables:
            operator: self.?operator.orValue('')
            value: self.?value.orValue('')
            effect: self.?effect.orValue('')
          fields:
            key: {format: qualifiedName}
            effect: {enum: [NoSchedule, PreferNoSchedule, NoExecute]}
            operator: {until: "1.34", enum: [Equal, Exists]}
          rules:
          - rule: has(self.key) || variables.operator == 'Exists'
            fieldPath: .operator
            valueExpression: variables.operator
            message: operator must be Exists when `key` is empty, which means "match all values and all keys"
          - rule: "!has(self.tolerationSeconds) || variables.effect == 'NoExecute'"
            fieldPath: .effect
            valueExpression: variables.effect
            message: effect must be 'NoExecute' when `tolerationSeconds` is set
          - rule: variables.operator != 'Exists' || !has(self.value)
            fieldPath: .operator
            valueExpression: variables.value
            message: value must be empty when `operator` is 'Exists'
          groups:
          - when: variables.operator in ['', 'Equal']
            rules:
            - messageExpression: format.labelValue().validate(variables.value).optMap(faults, faults.join(';'))
              fieldPath: .operator
              valueExpression: variables.value

    dns:
      fields:
        dnsPolicy: {default: ClusterFirst, enum: [ClusterFirstWithHostNet, ClusterFirst, Default, None]}
        hostAliases[*]:
          fields:
            ip: {use: address}
            hostnames[*]: {format: dns1123Subdomain}
      groups:
      - when: self.dnsPolicy == 'None'
        fields:
          dnsConfig: {required: must provide `dnsConfig` when `dnsPolicy` is None}
          dnsConfig.nameservers: {required: must provide at least one DNS nameserver when `dnsPolicy` is None}
      - when: self.dnsPolicy != 'None' || self.?dnsConfig.?nameservers.hasValue()
        fields:
          dnsConfig: {use: dnsConfig}

    dnsConfig:
      fields:
        nameservers:
          rules:
          - {rule: size(self) <= 3, valueExpression: self, message: must not have more than 3 nameservers}
        nameservers[*]: {use: address}
        searches:
          rules:
          - {rule: size(self) <= 32, valueExpression: self, message: must not have more than 32 search paths}
          - rule: size(bytes(self.join(' '))) <= 2048
            valueExpression: self
            message: must not have more than 2048 characters (including spaces) in the search list
        searches[*]:
          when: self != '.'
          variables:
            domain: "self.endsWith('.') ? self.substring(0, size(self) - 1) : self"
          rules:
          - messageExpression: format.dns1123SubdomainWithUnderscore().validate(variables.domain)
            valueExpression: variables.domain
        options[*]:
          rules:
          - {rule: has(self.name), reason: Required, message: must not be empty}

    address:
      description: An old field, which still takes leading zeros and IPv4 inside IPv6.
      rules:
      - rule: |
          isIP(self) || self.matches(r'^(?i)([0-9a-f:]+:)?(0*(25[0-5]|2[0-4]\d|1?\d?\d)\.){3}0*(25[0-5]|2[0-4]\d|1?\d?\d)$') ||
          self.matches('^(?i)[0:]+:ffff:[0-9a-f]{1,4}:[0-9a-f]{1,4}$')
        message: must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)
