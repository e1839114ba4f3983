# A Binding of a Pod to a Node.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: binding}
spec:
  targets:
  - {kind: Binding}
  relax: [required, enum, listKeys]
  during: [create]

  fields:
    target.name: {required: true}
    target.kind:
      rules:
      - {rule: self == 'Node', reason: NotSupported, message: 'supported values: "Node", "<empty>"'}
