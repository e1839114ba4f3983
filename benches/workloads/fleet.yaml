apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: fleets.example.com
spec:
  group: example.com
  names: {kind: Fleet, plural: fleets}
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
              required: [members]
              x-kubernetes-validations:
                - rule: self.members.map(m, m.weight).sum() <= 100000
              properties:
                members:
                  type: array
                  maxItems: 1000
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name, memory]
                    properties:
                      name: {type: string, maxLength: 63, pattern: "^[a-z]([-a-z0-9]*[a-z0-9])?$"}
                      weight: {type: integer, minimum: 0, default: 1}
                      memory:
                        type: string
                        maxLength: 16
                        x-kubernetes-validations:
                          - rule: quantity(self).isLessThan(quantity('64Gi'))
                          - rule: quantity(self).compareTo(quantity(oldSelf)) >= 0
                            message: may not shrink
