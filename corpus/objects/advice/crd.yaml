# Each field of spec has a rule on which `kcel lint` gives advice. cases.jsonl shows why.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pitfalls.example.com}
spec:
  group: example.com
  names: {kind: Pitfall, plural: pitfalls}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              unguarded:
                type: object
                properties: {count: {type: integer}, note: {type: string}}
                x-kubernetes-validations:
                - {rule: self.count > 0, message: plain, messageExpression: self.note}
              immutable:
                type: string
                x-kubernetes-validations: [{rule: self == oldSelf}]
              message:
                type: string
                maxLength: 10
                x-kubernetes-validations:
                - {rule: self != 'bad', message: plain, messageExpression: "'was ' + oldSelf"}
              preserved:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations: [{rule: has(dyn(self).extra)}]
              untyped:
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  count: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}
              map:
                type: object
                additionalProperties:
                  type: object
                  properties: {count: {type: integer, minimum: 1, default: 0}}
