apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: corners.corners.example.com
spec:
  group: corners.example.com
  names: {kind: Corner, plural: corners}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale:
        specReplicasPath: .spec.free.replicas
        statusReplicasPath: .status.free.replicas
        labelSelectorPath: .status.free.selector
    schema:
      openAPIV3Schema:
        type: object
        properties:
          metadata:
            type: object
            properties:
              name: {type: string, pattern: '^[^z]*$'}
          spec:
            type: object
            properties:
              free: {x-kubernetes-preserve-unknown-fields: true}
              half: {type: number, multipleOf: 0.5, minimum: 1.5, maximum: 1000000}
              small: {type: integer, format: int32, minimum: 0.5, maximum: 10, exclusiveMaximum: true}
              listed: {type: integer, enum: [1, 2]}
              letter: {type: string, enum: [A]}
              dated: {type: string, format: date}
              oddFormat: {type: object, format: date}
              port: {x-kubernetes-int-or-string: true, format: duration, maxLength: 4, minimum: 1}
              shortName: {type: string, format: k8s-short-name}
              open: {type: object, additionalProperties: true}
              closed: {type: object, additionalProperties: false}
              kept:
                type: array
                x-kubernetes-preserve-unknown-fields: true
                items:
                  type: object
                  properties:
                    inner: {type: object, properties: {a: {type: integer, minimum: 0}}}
              numbers:
                type: array
                maxItems: 8
                x-kubernetes-list-type: set
                items: {type: number}
              atoms:
                type: array
                maxItems: 8
                x-kubernetes-list-type: set
                items:
                  type: object
                  x-kubernetes-map-type: atomic
                  properties:
                    a: {type: number, nullable: true}
                    b: {type: array, items: {type: integer}, x-kubernetes-list-type: set}
              pairs:
                type: array
                maxItems: 8
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [a, b]
                items:
                  type: object
                  required: [a]
                  properties:
                    a: {type: string, maxLength: 3}
                    b: {type: integer, default: 1}
                    c:
                      type: integer
                      maximum: 5
                      x-kubernetes-validations:
                      - rule: self >= oldSelf
                      - rule: self != 3
              either:
                type: object
                properties:
                  a: {type: string}
                  b: {type: integer}
                  c: {type: array, items: {type: string}}
                anyOf:
                - required: [a]
                  properties: {a: {minLength: 2}}
                - required: [b]
                  properties: {b: {minimum: 2}, c: {items: {enum: [x]}}}
                oneOf:
                - required: [c]
                - properties: {a: {pattern: '^a', format: uuid}}
                  minProperties: 2
                allOf:
                - maxProperties: 2
                - not: {required: [a, b]}
              seen:
                type: object
                properties:
                  when: {type: string, format: date-time}
                  day: {type: string, format: date}
                  wait: {type: string, format: duration}
                  data: {type: string, format: byte, maxLength: 8}
                  ratio: {type: number}
                  flag: {type: boolean, nullable: true}
                  list: {type: array, maxItems: 4, items: {type: integer}}
                  map: {type: object, maxProperties: 4, additionalProperties: {type: number, nullable: true}}
                x-kubernetes-validations:
                - rule: "!has(self.when) || self.when.getFullYear() > 2000"
                - rule: "!has(self.day) || self.day.getFullYear() > 2000"
                - rule: "!has(self.wait) || self.wait < duration('1h')"
                - rule: "!has(self.data) || size(self.data) < 3"
                - rule: "!has(self.ratio) || self.ratio / 2.0 < 1.0"
                - rule: "!has(self.flag) || self.flag"
                - rule: "!has(self.list) || self.list.all(n, n > 0)"
                - rule: "!has(self.map) || self.map.all(k, self.map[k] > 0.0)"
                  fieldPath: .map['a.b']
                  reason: FieldValueForbidden
              frozen:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  a: {type: number, nullable: true}
                  b: {type: string, format: duration}
                x-kubernetes-validations:
                - rule: self == oldSelf
              told:
                type: string
                maxLength: 8
                x-kubernetes-validations:
                - rule: self != 'a' || oldSelf.orValue('') == 'a'
                  optionalOldSelf: true
                  messageExpression: "oldSelf.hasValue() ? 'had one' : 'had none'"
                - rule: self != 'b'
                  messageExpression: "'was ' + oldSelf"
              tags:
                type: object
                maxProperties: 4
                additionalProperties: {type: string, maxLength: 3, default: d}
                x-kubernetes-validations:
                - rule: "!('a' in self)"
                  fieldPath: "['a']"
                  reason: FieldValueDuplicate
              inner:
                type: object
                x-kubernetes-embedded-resource: true
                x-kubernetes-preserve-unknown-fields: true
              described:
                type: object
                x-kubernetes-embedded-resource: true
                properties:
                  apiVersion: {type: string, default: v1}
                  kind: {type: string, enum: [Pod]}
                  metadata:
                    type: object
                    properties:
                      name: {type: string, maxLength: 3}
                      namespace: {type: string, default: home}
                x-kubernetes-validations:
                - rule: "!has(self.metadata) || !has(self.metadata.name) || self.metadata.name != 'a'"
          status:
            type: object
            minProperties: 1
            not: {required: [never]}
            properties:
              free: {x-kubernetes-preserve-unknown-fields: true}
              never: {type: boolean}
              counts: {type: object, additionalProperties: {type: integer, minimum: 0}}
              phase:
                type: string
                maxLength: 5
                x-kubernetes-validations:
                - rule: self != 'bad'
