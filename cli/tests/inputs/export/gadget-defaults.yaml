apiVersion: kcel/v1
kind: RuleSet
metadata: {name: gadget-values}
spec:
  targets: [{group: example.com, kind: Gadget}]
  fields:
    metadata.annotations:
      during: [create]
      computedDefaults:
        example.com/by: request.userInfo.username
        example.com/team: self[?"note"]
    spec:
      computedDefaults:
        limits: "{'cpu': 1, 'disk': size(self.?ports.orValue([]))}"
        logs: self.?root.optMap(root, root + '/logs')
      set:
        weight: "self.?mode == optional.of('fast') ? optional.none() : self.?weight"
      groups:
      - when: '!has(self.owner)'
        computedDefaults: {owner: "'jo'", privileged: 'true'}
      fields:
        mode: {default: odd}
        source: {default: {git: {url: here}}}
        source.git.depth: {default: 1}
        ports[*]:
          computedDefaults: {target: self.port}
          fields:
            protocol: {default: TCP, when: "self == 'TCP'"}
        steps[*].retries: {default: 2}
