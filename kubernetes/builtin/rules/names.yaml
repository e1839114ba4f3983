# The formats of the built-in kinds' names. A kind that is not here may have any name that is safe
# in a URL's path.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: subdomain-names}
spec:
  nameFormat: dns1123Subdomain
  targets:
  - {group: admissionregistration.k8s.io, kind: ValidatingAdmissionPolicy}
  - {group: admissionregistration.k8s.io, kind: ValidatingAdmissionPolicyBinding}
