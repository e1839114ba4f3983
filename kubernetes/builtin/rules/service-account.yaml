# A ServiceAccount.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: service-account}
spec:
  targets:
  - {kind: ServiceAccount}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]

  fields:
    secrets[*]:
      set:
        apiVersion: optional.none()
        fieldPath: optional.none()
        kind: optional.none()
        namespace: optional.none()
        resourceVersion: optional.none()
        uid: optional.none()
    metadata.annotations['kubernetes.io/enforce-mountable-secrets']:
      since: '1.32'
      when: '!oldSelf.hasValue()'
      rules:
      - severity: Warning
        message: deprecated in v1.32+; prefer separate namespaces to isolate access to mounted secrets
