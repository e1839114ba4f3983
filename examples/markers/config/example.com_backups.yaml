---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.19.0
  name: backups.example.com
spec:
  group: example.com
  names:
    kind: Backup
    listKind: BackupList
    plural: backups
    singular: backup
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Backup copies some volumes.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            properties:
              bucket:
                type: string
                x-kubernetes-validations:
                - message: is immutable
                  rule: self == oldSelf
              copies:
                format: int32
                type: integer
              keep:
                format: int32
                type: integer
              tags:
                items:
                  maxLength: 63
                  type: string
                  x-kubernetes-validations:
                  - rule: self.matches("^[a-z]+$")
                maxItems: 8
                type: array
              volumes:
                items:
                  properties:
                    name:
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: is temporary
                        rule: '!self.startsWith(''tmp'')'
                      - rule: self.matches('^[a-z0-9.-]+$')
                  required:
                  - name
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-validations:
                - rule: self.all(a, self.exists_one(b, a.name == b.name))
            required:
            - bucket
            - copies
            - volumes
            type: object
            x-kubernetes-validations:
            - message: keep is above copies
              rule: '!has(self.keep) || self.keep <= self.copies'
            - rule: self.copies > 0
        required:
        - spec
        type: object
    served: true
    storage: true
