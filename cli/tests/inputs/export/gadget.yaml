# A CRD with every addition that has a stock form.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  names: {kind: Gadget, plural: gadgets, x-kcel-format: dns1123Label}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
    schema:
      openAPIV3Schema:
        type: object
        definitions:
          text: {type: string, maxLength: 40}
          folder:
            $ref: '#/definitions/text'
            x-kubernetes-validations:
            - {rule: '!path.hasBacksteps(self)', message: must not go up}
        properties:
          status:
            type: object
            properties:
              replicas: {type: integer}
              phase: {$ref: '#/definitions/text'}
          spec:
            type: object
            required: [owner]
            x-kcel-advisory: {required: [owner]}
            x-kcel-variables:
            - {name: privileged, expression: 'self.?privileged.orValue(false)'}
            allOf:
            - properties:
                weight: {type: integer, maximum: 50}
              x-kubernetes-validations:
              - {rule: "!has(self.weight) || math.abs(self.weight) != 2", message: must not weigh 2}
            x-kubernetes-validations:
            - rule: "!has(self.root) || !has(self.logs) || path.isWithin(self.logs, self.root)"
              message: logs must be below the root
            - rule: "!has(self.owner) || self.owner != 'root' || 'admins' in request.userInfo.groups"
              reason: FieldValueForbidden
            - {rule: '!has(self.mode) || self.mode != "slow"', severity: Warning, message: it will be slow}
            properties:
              replicas: {type: integer}
              privileged: {type: boolean}
              owner: {$ref: '#/definitions/text'}
              mode: {type: string, enum: [fast, slow, odd]}
              root: {$ref: '#/definitions/folder'}
              logs: {$ref: '#/definitions/folder'}
              label: {type: string, format: qualifiedName, pattern: '^[^A]'}
              size: {oneOf: [{type: string}, {type: integer}]}
              ratio: {type: number}
              start: {type: string, format: date-time}
              nick-name: {type: string, maxLength: 20, nullable: true}
              tags: {type: array, maxItems: 8, x-kubernetes-list-type: set, items: {$ref: '#/definitions/text'}}
              levels: {type: array, maxItems: 8, enum: [1, 2, 3], items: {type: integer}}
              limits: {type: object, maxProperties: 8, additionalProperties: {type: integer}}
              source:
                type: object
                properties:
                  git: {type: object, properties: {url: {$ref: '#/definitions/text'}, depth: {type: integer}}}
                  image: {$ref: '#/definitions/text'}
                  inline: {$ref: '#/definitions/text'}
              ports:
                type: array
                maxItems: 8
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                x-kubernetes-validations:
                - forEach: self.duplicateIndexesBy(port, port.port)
                  reason: FieldValueDuplicate
                  fieldExpression: "'[%d].port'.format([item])"
                items:
                  type: object
                  required: [name, port]
                  properties:
                    name: {type: string, format: portName}
                    protocol: {$ref: '#/definitions/text'}
                    target: {type: integer}
                    port:
                      type: integer
                      x-kubernetes-validations:
                      - rule: self >= 1024 || variables.privileged
                        messageExpression: "['%d needs privileges'.format([self])]"
              steps:
                type: array
                maxItems: 8
                items:
                  type: object
                  x-kubernetes-validations:
                  - messageExpression: 'has(self.env) ? format.envVarName().validate(self.env) : optional.none()'
                  properties:
                    env: {$ref: '#/definitions/text'}
                    retries: {type: integer}
                    args: {type: array, maxItems: 4, items: {$ref: '#/definitions/text'}}
