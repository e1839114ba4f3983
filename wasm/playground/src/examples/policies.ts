import type { Examples } from "./index.ts";

/** A policy for Deployments, and its binding. `spec` and `binding` are not indented. */
function policy(name: string, operations: string, spec: string, binding: string): string {
  const kind = `${/^mutations:/m.test(spec) ? "Mutating" : "Validating"}AdmissionPolicy`;
  const version = kind.startsWith("Mutating") ? "v1beta1" : "v1";
  const indent = (text: string) => text.replace(/^(?=.)/gm, "  ");
  return `apiVersion: admissionregistration.k8s.io/${version}
kind: ${kind}
metadata:
  name: ${name}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [deployments]
      operations: [${operations}]
${indent(spec)}---
apiVersion: admissionregistration.k8s.io/${version}
kind: ${kind}Binding
metadata:
  name: ${name}
spec:
  policyName: ${name}
${indent(binding)}`;
}

function deployment(replicas: number): string {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  labels: {tier: production}
spec:
  replicas: ${replicas}
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
      - name: web
        image: example.com/web:1.8.2
      - name: cache
        image: cache:latest
`;
}

const DENY = "validationActions: [Deny]\n";

export const policies: Examples = [
  {
    title: "Trusted images",
    about: "Type `object.spec.` in an expression to complete from the Deployment's schema.",
    state: {
      rules: policy(
        "trusted-images",
        "CREATE, UPDATE",
        `variables:
- name: images
  expression: object.spec.template.spec.containers.map(c, c.image)
validations:
- expression: object.spec.replicas >= 2
  message: run two replicas at least
- expression: variables.images.all(i, i.startsWith('example.com/'))
  message: images must come from example.com
  reason: Forbidden
`,
        DENY,
      ),
      object: deployment(3),
    },
  },
  {
    title: "Parameters",
    about: "The limit comes from a ConfigMap, and the binding only warns.",
    state: {
      rules: `${policy(
        "replica-limit",
        "CREATE, UPDATE",
        `paramKind: {apiVersion: v1, kind: ConfigMap}
validations:
- expression: object.spec.replicas <= int(params.data.max)
  messageExpression: "'at most ' + params.data.max + ' replicas'"
`,
        `validationActions: [Warn]
paramRef:
  name: limits
  namespace: default
  parameterNotFoundAction: Deny
`,
      )}---
apiVersion: v1
kind: ConfigMap
metadata: {name: limits, namespace: default}
data: {max: "5"}
`,
      object: deployment(8),
    },
  },
  {
    title: "Who may delete",
    about: "The request counts too. Add `sre` to the groups.",
    state: {
      rules: policy(
        "protect-production",
        "DELETE",
        `matchConditions:
- name: in-production
  expression: >-
    oldObject.metadata.?labels.tier.orValue('') == 'production'
validations:
- expression: "'sre' in request.userInfo.groups"
  message: only the sre group deletes in production
  reason: Forbidden
`,
        DENY,
      ),
      object: deployment(3),
      operation: "DELETE",
      user: "ci",
      groups: "developers",
    },
  },
  {
    title: "A mutation",
    about: "An apply configuration merges containers by name. A JSON Patch goes by place.",
    state: {
      rules: policy(
        "mirror-and-floor",
        "CREATE",
        `reinvocationPolicy: Never
mutations:
- patchType: ApplyConfiguration
  applyConfiguration:
    expression: >-
      Object{spec: Object.spec{template: Object.spec.template{
        spec: Object.spec.template.spec{
          containers: object.spec.template.spec.containers
            .filter(c, !c.image.contains('/'))
            .map(c, Object.spec.template.spec.containers{
              name: c.name, image: 'example.com/' + c.image})}}}}
- patchType: JSONPatch
  jsonPatch:
    expression: >-
      [JSONPatch{op: 'test', path: '/spec/replicas', value: 1},
       JSONPatch{op: 'replace', path: '/spec/replicas', value: 2},
       JSONPatch{op: 'add', path: '/metadata/labels/raised', value: 'yes'}]
`,
        "",
      ),
      object: deployment(1),
    },
  },
];
