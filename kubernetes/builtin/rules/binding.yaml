# A Binding of a Pod to a Node.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: binding}
spec:
  targets:
  - {kind: Binding}
  relax: [required, enum, listKeys]
  during: [create]

  # The Pod is looked up by this name, once the target has passed.
  groups:
  - when: self.target.?name.hasValue() && self.target.?kind.orValue('Node') == 'Node'
    variables:
      name: self.metadata.?name.orValue('')
    rules:
    - {rule: variables.name != '', fieldPath: .metadata.name, reason: BadRequest, message: Name parameter required.}
    - fieldPath: .metadata.name
      reason: BadRequest
      messageExpression: |
        format.pathSegmentName().validate(variables.name).optMap(faults,
          'Name parameter invalid: %s: %s'.format([strings.quote(variables.name), faults.join(';')]))

  fields:
    target.name: {required: true}
    target.kind:
      rules:
      - {rule: self == 'Node', reason: NotSupported, message: 'supported values: "Node", "<empty>"'}
