apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: disjoint-reports
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [example.com]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [databases/status]
  variables:
    - name: fields
      expression: >-
        object.?status.reports.orValue({})
          .transformList(controller, report, report.map(field, field)).flatten()
  validations:
    - expression: variables.fields.isUnique()
      messageExpression: >-
        'reported by more than one controller: ' + variables.fields.duplicates().join(', ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: disjoint-reports
spec:
  policyName: disjoint-reports
  validationActions: [Deny]
