# An IPAddress.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: ip-address}
spec:
  targets:
  - {group: networking.k8s.io, kind: IPAddress}
  nameFormat: strictIP
  relax: [required, enum, listKeys]
  during: [create, update]
  use: core/finalizers

  fields:
    metadata.generateName: {format: strictIP}
    spec.parentRef:
      immutable: true
      groups:
      - required: true
        fields:
          group: {format: dns1123Subdomain}
          resource, name: {required: true, format: pathSegmentName}
          namespace: {format: pathSegmentName}
