# An Endpoints object.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: endpoints}
spec:
  targets:
  - {kind: Endpoints}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, meta/generateNameOnUpdate]

  variables:
    isManaged: self.metadata.?labels[?'endpoints.kubernetes.io/managed-by'] == optional.of('endpoint-controller')

  fields:
    subsets[*].ports[*].protocol: {default: TCP}
    subsets[*].addresses[*].ip, subsets[*].notReadyAddresses[*].ip: {when: '!variables.isManaged', use: ip/addressWarnings}
    subsets[*]: {ratchet: true, use: subset}

  definitions:
    subset:
      rules:
      - rule: has(self.addresses) || has(self.notReadyAddresses)
        reason: Required
        message: must specify `addresses` or `notReadyAddresses`
      fields:
        addresses[*], notReadyAddresses[*]: {use: address}
        ports: {use: service/ports}

    address:
      inputs: {}
      fields:
        hostname: {format: dns1123Label}
        nodeName: {format: dns1123Subdomain}
        ip:
          use: [ip/address, ip/reachable]
          rules:
          - {rule: ip.lenient(self).hasValue(), message: must be a valid IP address}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: endpoints-deprecation}
spec:
  targets:
  - {kind: Endpoints}
  since: '1.33'
  deprecationWarning: v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice
