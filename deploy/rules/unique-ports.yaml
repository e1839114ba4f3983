# A sample: the containers of a Pod share a network, so no two can listen on one port.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: unique-ports
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [apps]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [deployments, statefulsets, daemonsets]
  variables:
    - name: ports
      expression: object.spec.template.spec.containers.map(c, c.?ports.orValue([])).flatten()
  validations:
    - expression: variables.ports.isUniqueBy(p, [p.containerPort, p.?protocol.orValue('TCP')])
      messageExpression: >-
        'more than one container listens on ' +
        variables.ports.duplicatesBy(p, '%d/%s'.format([p.containerPort, p.?protocol.orValue('TCP')])).join(', ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: unique-ports
spec:
  policyName: unique-ports
  validationActions: [Deny]
