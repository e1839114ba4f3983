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
        "['controller.kubernetes.io/pod-deletion-cost']": {use: deletionCost}
        "['scheduler.alpha.kubernetes.io/tolerations']":
          groups:
          - {when: self != '', use: tolerations}
        '[*]':
          key: key
          when: variables.key.contains('.security.')
          groups:
          - when: |
              variables.key == 'seccomp.security.alpha.kubernetes.io/pod' ||
              variables.key.startsWith('container.seccomp.security.alpha.kubernetes.io/')
            use: seccomp
          - {when: variables.key.startsWith('container.apparmor.security.beta.kubernetes.io/'), use: appArmor}

    deletionCost:
      variables:
        areValid: |
          [self, oldSelf.orValue('0')].map(cost,
            cost.matches(r'^(0|-0*\d{1,10}|[1-9]\d{0,9})$') && int(cost) >= -2147483648 && int(cost) <= 2147483647)
      rules:
      # A stored object that has an invalid one may keep any.
      - {rule: 'variables.areValid[0] || !variables.areValid[1]', message: must be a 32bit integer}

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

    tolerations:
      description: JSON that nothing reads any more, but that is still checked.
      variables:
        name: "'scheduler.alpha.kubernetes.io/tolerations'"
        json: json.decode(self)
        items: 'type(variables.json) == list ? variables.json : []'
        # Go ignores the case of names, and a null.
        tolerations: |
          variables.items.map(one, type(one) != map ? {} :
            sets.union(one.map(key, key.lowerAscii()), []).transformMapEntry(n, name,
              {name: one[one.filter(key, key.lowerAscii() == name).last().value()]}).transformMap(name, value, value != null, value))
        # Each value that Go cannot decode, with what it was meant for.
        misfits: |
          (variables.json == null || type(variables.json) == list ? [] : [[variables.json, dyn('value of type []core.Toleration')]]) +
          variables.items.map(one, one != null && type(one) != map, [one, dyn('value of type core.Toleration')]) +
          variables.tolerations.map(one,
            {'Key': 'string', 'Operator': 'core.TolerationOperator', 'Value': 'string', 'Effect': 'core.TaintEffect', 'TolerationSeconds': 'int64'}
              .transformList(field, goType, field.lowerAscii() in one && type(one[field.lowerAscii()]) != (goType == 'int64' ? dyn(int) : dyn(string)),
                [one[field.lowerAscii()], dyn('struct field Toleration.%s of type %s'.format([field, goType]))])).flatten()
        fault: |
          json.validate(self).or(variables.misfits.first().optMap(misfit, 'json: cannot unmarshal %s into Go %s'.format([
            {'map': 'object', 'list': 'array', 'int': 'number', 'double': 'number'}[?'%s'.format([type(misfit[0])])].orValue('%s'.format([type(misfit[0])])),
            misfit[1]])))
      rules:
      - {messageExpression: variables.fault, reportAs: ^, valueExpression: variables.name}
      groups:
      - when: '!variables.fault.hasValue()'
        variables:
          texts: |
            variables.tolerations.map(one, ['key', 'operator', 'value', 'effect'].transformMapEntry(n, name, {name: string(one[?name].orValue(''))}))
        rules:
        # The field, the value to show, and the messages.
        - forEach: |
            variables.texts.transformList(i, one, [
              ['key', one.key] + (one.key == '' ? [] : format.qualifiedName().validate(one.key).orValue([])),
              ['operator', one.operator, one.key != '' || one.operator == 'Exists' ? '' :
                'operator must be Exists when `key` is empty, which means "match all values and all keys"'],
              ['operator', one.value, one.operator in ['', 'Equal'] ? format.labelValue().validate(one.value).orValue([]).join(';') :
                one.operator == 'Exists' && one.value != '' ? "value must be empty when `operator` is 'Exists'" : ''],
              ['effect', one.effect, one.effect == 'NoExecute' || !('tolerationseconds' in variables.tolerations[i]) ? '' :
                "effect must be 'NoExecute' when `tolerationSeconds` is set"]
            ].map(check, ['^%s[%d].%s'.format([variables.name, i, check[0]])] + check.slice(1, size(check)))).flatten()
          fieldExpression: item[0]
          valueExpression: item[1]
          messageExpression: item.slice(2, size(item))
        - forEach: variables.texts.transformList(i, one, !(one.operator in ['', 'Equal', 'Exists']), i)
          fieldExpression: "'^%s[%d].operator'.format([variables.name, item])"
          valueExpression: variables.texts[item].operator
          reason: NotSupported
          message: 'supported values: "Equal", "Exists"'
        - forEach: variables.texts.transformList(i, one, !(one.effect in ['', 'NoSchedule', 'PreferNoSchedule', 'NoExecute']), i)
          fieldExpression: "'^%s[%d].effect'.format([variables.name, item])"
          valueExpression: variables.texts[item].effect
          reason: NotSupported
          message: 'supported values: "NoSchedule", "PreferNoSchedule", "NoExecute"'
