# Valid objects, which the tests change at random.
apiVersion: example.com/v1
kind: Gadget
metadata: {name: full, labels: {team: a, tier: b}}
spec:
  replicas: 2
  owner: jo
  mode: fast
  root: /srv
  logs: /srv/./logs
  label: example.com/a
  size: 1Gi
  ratio: 1
  weight: 1
  start: '2020-01-01T01:00:00+01:00'
  nick-name: null
  tags: [a, b, c]
  levels: [1, 2]
  limits: {cpu: 2, memory: 4}
  source: {git: {url: here, depth: 3}}
  ports: [{name: web, port: 8080, target: 80}, {name: dns, port: 5353, protocol: UDP}]
  steps: [{env: A, retries: 3, args: [x]}, {env: B, args: []}]
---
apiVersion: example.com/v1
kind: Gadget
metadata: {name: odd, labels: {team: b}}
spec:
  owner: nobo
  mode: odd
  privileged: true
  root: a/b
  size: 3
  ratio: 4.25
  start: '2020-01-01T00:00:00Z'
  nick-name: web
  tags: [c, b, a]
  limits: {memory: 9}
  source: {image: example.com, inline: root}
  ports: [{name: ssh, port: 22}]
---
apiVersion: example.com/v1
kind: Gadget
metadata: {name: bare, labels: {team: c}}
spec: {}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      nodeSelector: {zone: a}
      initContainers: [{name: setup, image: setup, workingDir: /srv/a/../b}]
      containers:
      - name: web
        image: web:1
        env: [{name: A, value: a}, {name: B_2, value: b.c}]
        ports: [{containerPort: 8080}, {containerPort: 53, protocol: UDP}]
      - {name: proxy, image: proxy, workingDir: /srv, ports: [{containerPort: 53}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports: [{name: a, port: 8080}, {name: b, port: 9090, protocol: UDP}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: archive, labels: {team: a}}
spec:
  capacity: {storage: 1Ti}
  accessModes: [ReadWriteOnce]
  nfs: {server: a, path: /a}
---
apiVersion: example.com/v1
kind: Service
metadata: {name: shop}
spec:
  privileged: true
  ports: [{name: web, port: 80}, {name: api, port: 8080, targetPort: 9090}]
---
apiVersion: example.com/v1
kind: Scaler
metadata: {name: web}
spec: {target: web, minReplicas: 2}
---
apiVersion: example.com/v1
kind: Backup
metadata: {name: nightly}
spec:
  sources: [{name: db, path: /var/lib/db}, {name: web, path: /var/www}]
