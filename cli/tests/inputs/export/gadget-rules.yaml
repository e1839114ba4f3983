# Every key of a block that checks something.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: gadgets}
spec:
  targets: [{group: example.com, kind: Gadget}]
  variables:
    isAdmin: "'admins' in request.userInfo.groups"
  definitions:
    atMost:
      inputs: {most: null, unless: false}
      rules:
      - rule: self <= variables.most || variables.unless
        messageExpression: "'must be at most %d'.format([variables.most])"
    not:
      parameters: {word: null}
      rules:
      - {rule: self != variables.word}
  groups:
  - during: [delete]
    rules:
    - {rule: "variables.isAdmin || !has(self.spec) || self.spec.?mode != optional.of('odd')", reason: Forbidden}
  - during: [status]
    fields:
      status.phase: {enum: [Ready, Failed]}
  fields:
    metadata.labels.team: {required: say who pays, format: dns1123Label}
    metadata.labels.tier: {immutable: true}
    spec.replicas: {minimum: 0, maximum: 9, rules: [{rule: self > 0 || oldSelf < 2}], use: {atMost: {most: 5, unless: variables.isAdmin}}}
    spec:
      variables:
        names: self.?ports.orValue([]).map(port, port.name)
        isFast: self.?mode.orValue('') == 'fast'
      during: [create, update, '!scale']
      rules:
      - {rule: '!has(self.ratio) || self.ratio * 2.0 < 9.0', fieldPath: .ratio}
      - {rule: "!has(self.start) || self.start > timestamp('2001-01-01T00:00:00Z')", message: too early}
      - {rule: "self.?nick__dash__name.orValue('x') != 'a'", message: too short a nickname}
      - {rule: "has(self.nick__dash__name) || !has(self.weight) || self.weight != 0"}
      - {rule: "self.?source.?image.orValue('').split('.').all(part, part != 'b')"}
      - {rule: 'self.?tags == oldSelf.?tags || variables.isFast', message: tags are fixed}
      fields:
        owner: {ratchet: true, minLength: 2, maxLength: 6, use: {not: {word: nobody}}}
        size: {pattern: '^[0-9]+Gi$', exclusiveMinimum: 0}
        start: {immutable: true}
        levels: {minItems: 1, maxItems: 3, unique: true}
        limits[*]:
          key: resource
          rules:
          - {rule: "variables.resource != 'cpu' || self < 8", reason: TooMany}
          - {rule: self >= oldSelf, message: may only grow}
        limits.memory: {when: variables.isFast, required: true}
        weight: {during: [create], forbidden: only later, when: self > 10}
        source:
          immutable: {except: [git.depth, inline]}
          union: {members: [git, image, inline], required: true, forbidden: only one, variable: kind, exempt: [inline]}
          fields:
            git.url: {required: true, use: core/noBacksteps}
            image: {when: "variables.kind == 'image'", format: dns1123Subdomain}
        ports[*]:
          key: index
          rules:
          - {rule: "variables.index > 0 || self.?protocol.orValue('TCP') == 'TCP'", message: the first is TCP}
          fields:
            port: {immutable: true}
            target: {severity: Warning, maximum: 9000}
        steps:
          unique: env
          rules:
          - forEach: self
            rule: "!has(item.retries) || item.retries < 4"
        steps[*]:
          ratchet: true
          when: self.args.size() > 0
          fields:
            args[*]:
              rules:
              - {rule: "!(self in variables.names)", message: a port is no argument}
