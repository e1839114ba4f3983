apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.example.com}
spec:
  group: example.com
  names: {kind: Pool, plural: pools}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.size.wanted, statusReplicasPath: .status.size, labelSelectorPath: .status.selector}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              least: {type: integer, default: 0}
              size:
                type: object
                properties:
                  wanted: {type: integer, maximum: 20}
            x-kubernetes-validations:
            - {rule: 'self.?size.?wanted.orValue(self.least) >= self.least', message: too few}
          status:
            type: object
            properties:
              size: {type: integer}
              selector: {type: string}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [apps, example.com]
      apiVersions: [v1]
      operations: [UPDATE]
      resources: [deployments/scale, pools/scale]
  validations:
  - {expression: 'object.spec.?replicas.orValue(0) <= 8', message: too many}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: few}
spec: {policyName: few, validationActions: [Deny]}
---
# Its warning shows what a policy sees of a Scale.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: shows}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: ['*'], apiVersions: [v1], operations: [UPDATE], resources: ['*/scale']}
  validations:
  - expression: 'false'
    messageExpression: |
      '%s/%s %s %s/%s: %s %s from %s %s, labels %s'.format([
        request.resource.resource, request.subResource, request.kind.group + '/' + request.kind.kind,
        request.namespace, object.metadata.name, object.spec, object.status, oldObject.spec, oldObject.status,
        object.metadata.?labels.orValue({})])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: shows}
spec: {policyName: shows, validationActions: [Warn]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: debuggers}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], operations: [UPDATE], resources: [pods/ephemeralcontainers]}
  validations:
  - expression: object.spec.?ephemeralContainers.orValue([]).all(one, one.image != 'root-kit')
    messageExpression: "'no root kits beside %s, labels %s'.format([object.spec.containers[0].image, object.metadata.?labels.orValue({})])"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: debuggers}
spec: {policyName: debuggers, validationActions: [Deny]}
