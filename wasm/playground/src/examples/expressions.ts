import type { Examples } from "./index.ts";

export const expressions: Examples = [
  {
    title: "Memory limits",
    about: "The explanation names the container that decided it. Type `pod.` for completion.",
    state: {
      expression: `pod.spec.containers.all(c,
  quantity(c.resources.limits.memory).isLessThan(quantity(ceiling)))`,
      variables: `ceiling: 2Gi
pod:
  metadata:
    name: shop
  spec:
    containers:
      - name: web
        image: registry.example.com/shop/web:1.8.2
        resources:
          limits: {memory: 512Mi}
      - name: cache
        image: registry.example.com/shop/cache:7.2.0
        resources:
          limits: {memory: 4096Mi}
`,
    },
  },
  {
    title: "Port names",
    needsAdditions: true,
    about: "`format.portName` is an addition: the check that Kubernetes makes in Go, in its words.",
    state: {
      expression: `names.transformMapEntry(i, name,
  {name: format.portName().validate(name).orValue([])})`,
      variables: "names: [https, grpc-web, '8080', -admin, prometheus-metrics]\n",
    },
  },
  {
    title: "Path cleaning",
    needsAdditions: true,
    about: "A prefix test lets two of these out of the folder. `path.isWithin` does not.",
    state: {
      expression: `mounts
  .filter(p, p.startsWith(root) && !path.isWithin(p, root))
  .map(p, path.clean(p))`,
      variables: `root: /var/data
mounts:
  - /var/data/shop//images/
  - /var/data/../../etc/shadow
  - /var/database
`,
    },
  },
  {
    title: "Duplicate detection",
    needsAdditions: true,
    about:
      "Which ports repeat an earlier one, in linear time. Switch the additions off to compare.",
    state: {
      expression: "ports.duplicateIndexesBy(p, [p.port, p.protocol])",
      variables: `ports:
  - {name: dns, port: 53, protocol: UDP}
  - {name: dns-tcp, port: 53, protocol: TCP}
  - {name: metrics, port: 9153, protocol: TCP}
  - {name: probe, port: 53, protocol: TCP}
`,
    },
  },
  {
    title: "Addresses and URLs",
    about: "Kubernetes' own libraries. Hover over a function to see the release that brought it.",
    state: {
      expression: `endpoints.filter(e,
  url(e).getScheme() == 'https' &&
  cidr(network).containsIP(url(e).getHostname()))`,
      variables: `network: 10.20.0.0/16
endpoints:
  - https://10.20.4.7:8443/healthz
  - http://10.20.4.8/healthz
  - https://192.0.2.10/healthz
`,
    },
  },
  {
    title: "Optional fields",
    about: "Reading an absent field is an error. Write `spec.?replicas.orValue(1)` instead.",
    state: {
      expression: "spec.replicas <= 5",
      variables: "spec:\n  paused: false\n",
    },
  },
];
