# A container's probes and lifecycle hooks.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-probes}
spec:
  definitions:
    actions:
      fields:
        lifecycle.postStart, lifecycle.preStop: {use: hook}
        lifecycle.stopSignal: {use: stopSignal}
        livenessProbe, readinessProbe, startupProbe: {use: probe}
        livenessProbe.successThreshold, startupProbe.successThreshold:
          rules:
          - {rule: self == 1, message: must be 1}
        readinessProbe.terminationGracePeriodSeconds:
          rules:
          - message: must not be set for readinessProbes

    stopSignal:
      variables:
        os: variables.spec.?os.name
      groups:
      - {when: '!variables.os.hasValue()', forbidden: may not be set for containers with empty `spec.os.name`}
      - {when: variables.os == optional.of('windows'), enum: [SIGKILL, SIGTERM]}
      - when: variables.os == optional.of('linux')
        enum: [SIGABRT, SIGALRM, SIGBUS, SIGCHLD, SIGCLD, SIGCONT, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGIO, SIGIOT,
               SIGKILL, SIGPIPE, SIGPOLL, SIGPROF, SIGPWR, SIGQUIT, SIGRTMAX, SIGRTMAX-1, SIGRTMAX-10, SIGRTMAX-11,
               SIGRTMAX-12, SIGRTMAX-13, SIGRTMAX-14, SIGRTMAX-2, SIGRTMAX-3, SIGRTMAX-4, SIGRTMAX-5, SIGRTMAX-6,
               SIGRTMAX-7, SIGRTMAX-8, SIGRTMAX-9, SIGRTMIN, SIGRTMIN+1, SIGRTMIN+10, SIGRTMIN+11, SIGRTMIN+12,
               SIGRTMIN+13, SIGRTMIN+14, SIGRTMIN+15, SIGRTMIN+2, SIGRTMIN+3, SIGRTMIN+4, SIGRTMIN+5, SIGRTMIN+6,
               SIGRTMIN+7, SIGRTMIN+8, SIGRTMIN+9, SIGSEGV, SIGSTKFLT, SIGSTOP, SIGSYS, SIGTERM, SIGTRAP, SIGTSTP,
               SIGTTIN, SIGTTOU, SIGURG, SIGUSR1, SIGUSR2, SIGVTALRM, SIGWINCH, SIGXCPU, SIGXFSZ]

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
          - {until: '1.31', use: {positiveSleep: {hint: ''}}}
          - {since: '1.32', until: '1.32', use: {positiveSleep: {hint: . Enable AllowPodLifecycleSleepActionZeroValue feature gate for zero sleep.}}}

    positiveSleep:
      parameters: {hint: null}
      rules:
      - rule: self.seconds > 0 && self.seconds <= variables.period
        valueExpression: self.seconds
        messageExpression: "'must be greater than 0 and less than terminationGracePeriodSeconds (%d)%s'.format([variables.period, variables.hint])"

    probe:
      inputs: {}
      union: {members: [exec, httpGet, tcpSocket, grpc], required: *none, forbidden: *more}
      use: handler
      fields:
        grpc.port: {use: pod-ports/number}
        grpc.service: {default: ''}
        grpc.mode: {droppedWithout: GRPCContainerProbeTLS, enum: [Plaintext, TLS]}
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
            protocol: {droppedWithout: H2CContainerProbe, enum: [HTTP1, HTTP2]}
          groups:
          - since: '1.37'
            when: self.?protocol.orValue('') == 'HTTP2'
            rules:
            - {rule: self.scheme == 'HTTP', fieldPath: .protocol, message: is only supported with HTTP (H2C)}
            - {rule: self.scheme != 'HTTP' || !has(self.host), fieldPath: .host, message: must be empty when `protocol` is "HTTP2"}

    numberOrName: {default: 0, use: pod-ports/number, format: portName}
