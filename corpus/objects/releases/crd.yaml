# What rules and keywords make of a value changes from release to release.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: changes.example.com}
spec:
  group: example.com
  names: {kind: Change, plural: changes}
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
              letters:
                type: array
                maxItems: 10
                items: {type: string, maxLength: 8}
                x-kubernetes-list-type: set
                x-kubernetes-validations:
                - rule: self != ['a', 'a']
                - rule: size(self + ['a', 'c']) == 3
              pairs:
                type: array
                maxItems: 4
                items: {type: array, maxItems: 2, items: {type: integer}, x-kubernetes-list-type: atomic}
                x-kubernetes-list-type: set
                x-kubernetes-validations:
                - rule: size(self) > 2 || self == self
              points:
                type: array
                maxItems: 4
                items: {type: object, properties: {at: {type: integer}}, x-kubernetes-map-type: atomic}
                x-kubernetes-list-type: set
                x-kubernetes-validations:
                - rule: size(self) != 1 || self == self
                - rule: size(self) != 2 || size(self + self) == 2
                - rule: size(self) != 3
              ports:
                type: array
                maxItems: 4
                items: {type: object, required: [name], properties: {name: {type: string, maxLength: 8}}}
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                x-kubernetes-validations:
                - rule: self != [self[0], self[0]]
              data:
                type: string
                format: byte
                maxLength: 100
                x-kubernetes-validations:
                - rule: size(self) == 3
              either:
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - rule: self.orValue(1) == 1
              amount:
                type: string
                maxLength: 40
                x-kubernetes-validations:
                - rule: quantity(self).isInteger()
              word: {type: string, minLength: 2}
              letter: {type: string, minLength: 1}
              some: {type: array, minItems: 2, items: {type: integer}}
              one: {type: object, minProperties: 1, additionalProperties: {type: string}}
              cents: {type: number, multipleOf: 0.01}
              count: {type: integer}
              inner:
                type: object
                x-kubernetes-embedded-resource: true
                x-kubernetes-preserve-unknown-fields: true
