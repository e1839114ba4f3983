apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: crates.works.example.com}
spec:
  group: works.example.com
  scope: Namespaced
  names: {kind: Crate, plural: crates}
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
        properties:
          status:
            type: object
            properties:
              replicas: {type: integer}
          spec:
            type: object
            properties:
              replicas: {type: integer}
              id: {type: string, format: uuid}
              needed:
                type: object
                required: [tags]
                properties:
                  tags:
                    type: array
                    items: {type: string}
                    x-kubernetes-list-type: set
              some:
                type: array
                minItems: 1
                items: {type: string}
                x-kubernetes-list-type: set
              maybe:
                type: array
                nullable: true
                items: {type: string}
                x-kubernetes-list-type: set
              open:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  inner:
                    type: object
                    properties:
                      a: {type: string}
                  list:
                    type: array
                    items: {type: string}
              bare: {type: object}
              pairs:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [z, a]
                items:
                  type: object
                  required: [z, a]
                  properties:
                    z: {type: integer}
                    a: {type: string}
                    v: {type: string}
              lists:
                type: object
                additionalProperties:
                  type: array
                  items: {type: string}
                  x-kubernetes-list-type: set
              nested:
                type: object
                x-kubernetes-embedded-resource: true
                properties:
                  spec:
                    type: object
                    properties:
                      a: {type: string}
