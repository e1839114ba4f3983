apiVersion: kcel/v1
kind: RuleSet
metadata: {name: horizontal-pod-autoscaler}
spec:
  targets:
  - {group: autoscaling, kind: HorizontalPodAutoscaler}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers

  fields:
    spec:
      rules:
      - {rule: self.maxReplicas > 0, fieldPath: .maxReplicas, message: must be greater than 0}
      - rule: self.maxReplicas >= self.minReplicas
        fieldPath: .maxReplicas
        message: must be greater than or equal to `minReplicas`
      fields:
        minReplicas: {default: 1}
        scaleTargetRef:
          use: reference
          groups:
          - since: "1.34"
            when: oldSelf.?kind != optional.of(self.kind) || oldSelf.?apiVersion != self.?apiVersion
            rules:
            - rule: self.kind == 'ReplicationController' || self.?apiVersion.orValue('').matches('^[^/]+/|/.*/')
              fieldPath: .apiVersion
              valueExpression: self.?apiVersion.orValue('')
              message: apiVersion must specify API group
            fields:
              apiVersion: {use: groupVersion}
      groups:
      # A cluster with HPAScaleToZero may have stored a 0.
      - featureGate: HPAScaleToZero
        when: oldSelf.?minReplicas != optional.of(0)
        fields:
          minReplicas: {minimum: 0}
      - featureGate: '!HPAScaleToZero'
        when: oldSelf.?minReplicas != optional.of(0)
        fields:
          minReplicas: {minimum: 1}
      - when: oldSelf.?minReplicas == optional.of(0)
        fields:
          minReplicas: {minimum: 0}

  definitions:
    reference:
      fields:
        kind, name: {required: true, format: pathSegmentName}

    groupVersion:
      rules:
      - rule: "!self.matches('/.*/')"
        messageExpression: "'unexpected GroupVersion string: ' + self"
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: horizontal-pod-autoscaler-v1}
spec:
  targets:
  - {group: autoscaling, kind: HorizontalPodAutoscaler, versions: [v1]}
  during: [create, update]
  variables:
    # The server checks it as v2, with these metrics before the one for CPU.
    annotated: self.metadata.?annotations[?'autoscaling.alpha.kubernetes.io/metrics'].orValue('[]')
    decoded: 'json.validate(variables.annotated).hasValue() ? dyn([]) : json.decode(variables.annotated)'
    otherMetrics: 'type(variables.decoded) == list ? variables.decoded : []'
  fields:
    spec:
      rules:
      - rule: self.minReplicas != 0 || variables.otherMetrics.exists(metric, metric.?type.orValue('') in ['Object', 'External'])
        fieldPath: .minReplicas
        reportAs: metrics
        reason: Forbidden
        message: must specify at least one Object or External metric to support scaling to zero replicas
      computedDefaults:
        targetCPUUtilizationPercentage: 'size(variables.otherMetrics) == 0 ? optional.of(80) : optional.none()'
      fields:
        targetCPUUtilizationPercentage:
          rules:
          - rule: self > 0
            fieldExpression: "'^metrics[%d].resource.target.averageUtilization'.format([size(variables.otherMetrics)])"
            valueExpression: self
            message: must be greater than 0
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: horizontal-pod-autoscaler-v2}
spec:
  targets:
  - {group: autoscaling, kind: HorizontalPodAutoscaler, versions: [v2]}
  during: [create, update]
  fields:
    # In these, v1 carries the fields that it lacks.
    metadata:
      when: has(self.annotations)
      set:
        annotations: |
          self.annotations.transformMap(key, value,
            !key.matches(r'^autoscaling\.alpha\.kubernetes\.io/(metrics|behavior|conditions|current-metrics)$'), value)
      groups:
      - since: '1.33'
        when: has(self.annotations)
        set:
          annotations: |
            self.annotations.transformMap(key, value, !key.matches(r'^autoscaling\.alpha\.kubernetes\.io/scale-(up|down)-tolerance$'), value)
    spec:
      variables:
        storedMetrics: oldSelf.?metrics.orValue([])
      rules:
      - rule: self.minReplicas != 0 || self.metrics.exists(metric, metric.type in ['Object', 'External'])
        fieldPath: .metrics
        reason: Forbidden
        message: must specify at least one Object or External metric to support scaling to zero replicas
      fields:
        behavior: {use: behavior}
        metrics:
          default:
          - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
        metrics[*]: {use: metric}

  definitions:
    behavior:
      fields:
        scaleUp:
          default: {}
          use: scalingRules
          fields:
            stabilizationWindowSeconds: {default: 0}
            policies:
              default: [{type: Pods, value: 4, periodSeconds: 15}, {type: Percent, value: 100, periodSeconds: 15}]
        scaleDown:
          default: {}
          use: scalingRules
          fields:
            policies:
              default: [{type: Percent, value: 100, periodSeconds: 15}]

    scalingRules:
      inputs: {}
      # An empty list does not get the default.
      givenEmpty: empty
      rules:
      - {rule: "!('policies' in variables.empty)", fieldPath: .policies, reason: Required, message: must specify at least one Policy}
      fields:
        selectPolicy: {default: Max, enum: [Disabled, Max, Min]}
        stabilizationWindowSeconds:
          maximum: 3600
          rules:
          - {rule: self >= 0, message: must be greater than or equal to zero}
        tolerance:
          droppedWithout: HPAConfigurableTolerance
          rules:
          - {rule: "!self.startsWith('-')", message: must be greater than or equal to 0}
        policies[*]:
          fields:
            type: {enum: [Percent, Pods]}
            periodSeconds: {maximum: 1800}
            value, periodSeconds:
              rules:
              - {rule: self > 0, message: must be greater than zero}

    metric:
      variables:
        expected: |
          {'Object': 'object', 'External': 'external', 'Pods': 'pods', 'Resource': 'resource',
           'ContainerResource': 'containerResource'}[?self.type]
        given: "['object', 'external', 'pods', 'resource', 'containerResource'].filter(source, source in dyn(self))"
      rules:
      - {rule: self.type != '', fieldPath: .type, reason: Required, message: must specify a metric source type}
      - rule: '!variables.expected.hasValue() || variables.expected.value() in variables.given'
        fieldExpression: variables.expected.value()
        reason: Required
        message: must populate information for the given metric source
      - forEach: variables.given
        rule: size(variables.given) == 1 || variables.expected == optional.of(item)
        fieldExpression: item
        reason: Forbidden
        message: must populate the given metric source only
      # Only the first that is given is checked, whatever the type.
      fields:
        type: {enum: [ContainerResource, External, Object, Pods, Resource]}
        object: {use: objectSource}
        external: {when: "variables.given[0] == 'external'", use: externalSource}
        pods:
          when: variables.given[0] == 'pods'
          use: namedMetric
          fields:
            target.averageValue: {required: must specify a positive target averageValue}
        resource: {when: "variables.given[0] == 'resource'", use: resourceSource}
        containerResource:
          when: variables.given[0] == 'containerResource'
          use: resourceSource
          fields:
            container: {required: must specify a container, format: dns1123Label}
            name: {when: self != '', use: {resource-names/name: {name: self, user: "'containers'"}}}

    objectSource:
      use: namedMetric
      fields:
        describedObject: {use: horizontal-pod-autoscaler/reference}
        describedObject.apiVersion:
          since: "1.34"
          when: "!variables.storedMetrics.exists(old, old.?object.describedObject.?apiVersion.orValue('').matches('/.*/'))"
          use: horizontal-pod-autoscaler/groupVersion
        target:
          when: '!has(self.value)'
          fields:
            averageValue: {required: must set either a target value or averageValue}

    externalSource:
      use: namedMetric
      fields:
        target:
          groups:
          - when: '!has(self.value)'
            fields:
              averageValue: {required: must set either a target value for metric or a per-pod target}
          - when: has(self.averageValue)
            fields:
              value: {forbidden: may not set both a target value for metric and a per-pod target}

    resourceSource:
      fields:
        name: {required: must specify a resource name}
        target:
          use: target
          rules:
          - rule: has(self.averageUtilization) || has(self.averageValue)
            fieldPath: .averageUtilization
            reason: Required
            message: must set either a target raw value or a target utilization
          - rule: '!has(self.averageUtilization) || !has(self.averageValue)'
            fieldPath: .averageValue
            reason: Forbidden
            message: may not set both a target raw value and a target utilization

    namedMetric:
      fields:
        metric.name: {required: must specify a metric name, format: pathSegmentName}
        target: {use: target}

    target:
      inputs: {}
      rules:
      - {rule: self.type != '', fieldPath: .type, reason: Required, message: must specify a metric target type}
      - rule: self.type in ['Utilization', 'Value', 'AverageValue']
        fieldPath: .type
        message: must be either Utilization, Value, or AverageValue
      fields:
        averageUtilization: {exclusiveMinimum: 0}
        value, averageValue:
          rules:
          - {rule: sign(quantity(self)) > 0, message: must be positive}
