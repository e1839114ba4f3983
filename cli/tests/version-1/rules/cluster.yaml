# Files like this one are out in the world, so it must keep working as it is. Never change it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: shops.example.com}
spec:
  group: example.com
  names: {kind: Shop, plural: shops}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [legacy]
            x-kcel-variables:
            - {name: root, expression: "'/srv'"}
            x-kcel-defaults:
            - {field: folder, expression: "self.?owner.optMap(owner, '/srv/' + owner)"}
            properties:
              owner: {type: string}
              title: {type: string}
              legacy: {type: string}
              open: {type: boolean}
              replicas: {type: integer}
              folder:
                type: string
                x-kubernetes-validations:
                - {rule: "path.isWithin(self, variables.root)", message: must be under /srv}
              ports:
                type: array
                default: []
                items:
                  type: object
                  properties: {name: {type: string}, number: {type: integer}}
          status:
            type: object
            properties: {phase: {type: string}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: keep}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [configmaps]}]
  validations:
  - expression: >-
      request.namespace == 'trial' && request.userInfo.username == 'jo' &&
      'staff' in request.userInfo.groups
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: keep}
spec: {policyName: keep, validationActions: [Deny]}
