apiVersion: apps/v1
kind: Deployment
metadata:
  name: kcel
  namespace: kcel-system
  labels:
    app.kubernetes.io/name: kcel
spec:
  replicas: 3
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kcel
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kcel
    spec:
      # kcel never calls the API server.
      automountServiceAccountToken: false
      # The shutdown delay, and then the 30 seconds that a review can take.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: kcel
      containers:
        - name: kcel
          image: kcel
          args:
            - serve
            - --rules=/etc/kcel/rules
            - --extensions
            - --listen=0.0.0.0:8443
            - --tls-cert=/etc/kcel/tls/tls.crt
            - --tls-key=/etc/kcel/tls/tls.key
            - --shutdown-delay=5
            - --workers=2
          ports:
            - name: https
              containerPort: 8443
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # Whole volumes: a subPath mount never sees a change.
          volumeMounts:
            - {name: rules, mountPath: /etc/kcel/rules, readOnly: true}
            - {name: tls, mountPath: /etc/kcel/tls, readOnly: true}
      volumes:
        - name: rules
          configMap:
            name: kcel-rules
        - name: tls
          secret:
            secretName: kcel-tls
            defaultMode: 0440
