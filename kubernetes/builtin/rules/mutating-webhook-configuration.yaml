apiVersion: kcel/v1
kind: RuleSet
metadata: {name: mutating-webhook-configuration}
spec:
  targets:
  - {group: admissionregistration.k8s.io, kind: MutatingWebhookConfiguration}
  nameFormat: dns1123Subdomain
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [validating-webhook-configuration/webhooks, meta/generateNameOnUpdate]
  fields:
    webhooks[*].reinvocationPolicy: {default: Never, enum: [IfNeeded, Never]}
