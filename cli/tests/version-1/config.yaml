apiVersion: kcel/v1
kind: Config
kubernetes: "1.33"
rules: [crd.yaml]
exclude: [drafts/, "*.generated.yaml"]
skipKinds: [SealedSecret, "*.fluxcd.io/*", cert-manager.io/v1/Certificate]
extensions: true
builtInRules: true
unknownFields: warn
unknownKinds: error
namespace: shop
serverSide: false
denyAdvice: false
advice:
  allow: [lost-text]
  deny: [duplicate-object]
