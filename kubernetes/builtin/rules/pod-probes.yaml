# A container's probes and lifecycle hooks.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-probes}
spec:
  definitions:
    actions:
      fields:
        lifecycle.postStart, lifecycle.preStop: {use: hook}
        livenessProbe, readinessProbe, startupProbe: {use: probe}
        livenessProbe.successThreshold, startupProbe.successThreshold:
          rules:
          - {rule: self == 1, message: must be 1}
        readinessProbe.terminationGracePeriodSeconds:
          rules:
          - message: must not be set for readinessProbes

    hook:
      inputs: {spec: variables.spec}
      union: {members: [exec, httpGet, tcpSocket, sleep], required: &none must specify a handler type, forbidden: &more may not specify more than 1 handler type}
      use: handler
      fields:
        sleep:
          variables:
            period: variables.spec.terminationGracePeriodSeconds
          groups:
          - featureGate: PodLifecycleSleepActionAllowZero
            rules:
            - rule: self.seconds >= 0 && self.seconds <= variables.period
              valueExpression: self.seconds
              messageExpression: "'must be non-negative and less than terminationGracePeriodSeconds (%d)'.format([variables.period])"
          - featureGate: '!PodLifecycleSleepActionAllowZero'
            rules:
            - rule: self.seconds > 0 && self.seconds <= variables.period
              valueExpression: self.seconds
              messageExpression: "'must be greater than 0 and less than terminationGracePeriodSeconds (%d)'.format([variables.period])"

    probe:
      inputs: {}
      union: {members: [exec, httpGet, tcpSocket, grpc], required: *none, forbidden: *more}
      use: handler
      fields:
        grpc.port: {use: pod-ports/number}
        grpc.service: {default: ''}
        initialDelaySeconds: {minimum: 0}
        timeoutSeconds: {default: 1, minimum: 0}
        periodSeconds: {default: 10, minimum: 0}
        successThreshold: {default: 1, minimum: 0}
        failureThreshold: {default: 3, minimum: 0}
        terminationGracePeriodSeconds: {exclusiveMinimum: 0}

    handler:
      fields:
        exec.command: {required: true}
        tcpSocket.port: {use: numberOrName}
        httpGet:
          fields:
            path: {default: /}
            port: {use: numberOrName}
            scheme: {default: HTTP, enum: [HTTP, HTTPS]}
            httpHeaders[*].name: {format: httpHeaderName, reportAs: ^^}

    numberOrName: {default: 0, use: pod-ports/number, format: portName}
