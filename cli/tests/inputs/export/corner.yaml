# Values that a rule and a policy see differently, and a rule whose stock form no bound fits into a CRD.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: corners.example.com}
spec:
  group: example.com
  names: {kind: Corner, plural: corners}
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
            type: object
            properties:
              inner: {type: object, nullable: true, properties: {a: {type: integer}}}
              labels: {type: object, maxProperties: 4, additionalProperties: {type: string, maxLength: 4, nullable: true}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              tags: {type: array, maxItems: 4, x-kubernetes-list-type: set, items: {type: string, maxLength: 4}}
              folder:
                type: string
                maxLength: 64
                x-kubernetes-validations: [{rule: "path.isWithin(self, '/var')"}]
              ports:
                type: array
                maxItems: 4
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, maxLength: 4}
                    note: {type: string, maxLength: 4, nullable: true}
