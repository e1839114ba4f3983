# The server would refuse this rule for its estimated cost. Stored CRDs can still hold such rules.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tallies.example.com
spec:
  group: example.com
  names: {kind: Tally, plural: tallies}
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            items:
              type: array
              items: {type: integer}
              x-kubernetes-validations:
                - rule: self.all(a, self.exists_one(b, a == b))
