import type { Examples } from "./index.ts";

/** `spec` is the schema of that field, not indented. */
function crd(kind: string, spec: string): string {
  const plural = `${kind.toLowerCase()}s`;
  return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ${plural}.example.com
spec:
  group: example.com
  names: {kind: ${kind}, plural: ${plural}}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
${spec.replace(/^(?=.)/gm, " ".repeat(12))}`;
}

function object(kind: string, spec: string): string {
  return `apiVersion: example.com/v1
kind: ${kind}
metadata:
  name: shop
spec:
${spec.replace(/^(?=.)/gm, "  ")}`;
}

export const schemas: Examples = [
  {
    title: "Rules across fields",
    about: "Mend the object, or type `self.` in a rule to complete from the schema.",
    state: {
      rules: crd(
        "Scaler",
        `type: object
required: [max, steps]
x-kubernetes-validations:
- rule: self.min <= self.max
  message: must not be above max
  fieldPath: .min
- rule: self.steps.all(s, s.add <= self.max)
  message: a step may not add more than max
  fieldPath: .steps
properties:
  min: {type: integer, default: 1}
  max: {type: integer}
  steps:
    type: array
    maxItems: 16
    items:
      type: object
      required: [add, after]
      properties:
        add: {type: integer}
        after: {type: string, format: duration}
      x-kubernetes-validations:
      - rule: self.after >= duration('30s')
`,
      ),
      object: object(
        "Scaler",
        `min: 2
max: 10
steps:
- add: 2
  after: 1m
- add: 25
  after: 5m
`,
      ),
    },
  },
  {
    title: "An update",
    about: "Rules that read `oldSelf` run only when there is an old object.",
    state: {
      rules: crd(
        "Disk",
        `type: object
properties:
  class:
    type: string
    maxLength: 63
    x-kubernetes-validations:
    - rule: self == oldSelf
      message: is immutable
  size:
    type: string
    maxLength: 16
    x-kubernetes-validations:
    - rule: >-
        !quantity(self).isLessThan(quantity(oldSelf))
      message: a disk cannot shrink
`,
      ),
      object: object("Disk", "class: fast\nsize: 900Gi\n"),
      old: object("Disk", "class: fast\nsize: 1Ti\n"),
    },
  },
  {
    title: "Over the cost budget",
    about:
      "The estimate is for the largest object that fits the schema. Add the bounds it asks for.",
    state: {
      rules: crd(
        "Route",
        `type: object
properties:
  hosts:
    type: array
    items:
      type: string
    x-kubernetes-validations:
    - rule: self.all(a, self.exists_one(b, a == b))
      message: hosts must be unique
`,
      ),
      object: object("Route", "hosts:\n- shop.example.com\n- www.example.com\n"),
    },
  },
  {
    title: "Port names and duplicates",
    needsAdditions: true,
    about: "Additions: a name format, and a duplicate that is reported at its own index.",
    state: {
      rules: crd(
        "Listener",
        `type: object
properties:
  ports:
    type: array
    maxItems: 64
    x-kubernetes-validations:
    - forEach: self.duplicateIndexesBy(p, p.port)
      fieldExpression: "'[%d].port'.format([item])"
      valueExpression: self[item].port
      reason: FieldValueDuplicate
    items:
      type: object
      required: [name, port]
      properties:
        port: {type: integer}
        name:
          type: string
          maxLength: 63
          x-kubernetes-validations:
          - messageExpression: format.portName().validate(self)
`,
      ),
      object: object(
        "Listener",
        `ports:
- name: https
  port: 443
- name: prometheus-metrics
  port: 9090
- name: grpc
  port: 443
`,
      ),
    },
  },
  {
    title: "Path cleaning in a rule set",
    about: "A rule set adds rules to any kind, here Pod, without touching its schema.",
    state: {
      rules: `apiVersion: kcel/v1
kind: RuleSet
metadata:
  name: house-rules
spec:
  targets:
  - kind: Pod
  fields:
    metadata.labels.team:
      required: every Pod needs an owner
    spec.containers[*].volumeMounts:
      rules:
      - rule: self.isUniqueBy(m, path.clean(m.mountPath))
        message: two mounts share a path
    spec.volumes[*].hostPath.path:
      rules:
      - rule: path.isWithin(self, '/var/data')
        message: must lie in /var/data
`,
      object: `apiVersion: v1
kind: Pod
metadata:
  name: shop
  labels: {team: web}
spec:
  containers:
  - name: web
    image: example.com/web:1.8.2
    volumeMounts:
    - name: data
      mountPath: /srv/data
    - name: scratch
      mountPath: /srv//data/
  volumes:
  - name: data
    hostPath:
      path: /var/database
  - name: scratch
    emptyDir: {}
`,
    },
  },
  {
    title: "PersistentVolume",
    about: "A built-in rule set gives the answers of the server's Go code, in YAML and CEL alone.",
    state: {
      rules: `# The other two errors come from the built-in rules.
apiVersion: kcel/v1
kind: RuleSet
metadata:
  name: volume-sizes
spec:
  targets:
  - kind: PersistentVolume
  fields:
    spec.capacity.storage:
      rules:
      - rule: quantity(string(self)).isLessThan(quantity('1Ti'))
        message: ask the storage team about a volume this large
`,
      object: `apiVersion: v1
kind: PersistentVolume
metadata:
  name: archive
spec:
  capacity:
    storage: 2Ti
  accessModes:
  - ReadWriteOnce
  - ReadWriteOncePod
  hostPath:
    path: /mnt/../etc
`,
    },
  },
];
