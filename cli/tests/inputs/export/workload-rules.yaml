apiVersion: kcel/v1
kind: RuleSet
metadata: {name: containers}
spec:
  targets: [{type: Container}]
  fields:
    image: {required: true, pattern: '^[a-z0-9/.:-]+$'}
    env: {unique: name}
    env[*].name: {format: cIdentifier}
    workingDir:
      rules:
      - {rule: "path.isWithin(self, '/srv')", message: must be in /srv}
    ports:
      rules:
      - rule: self.isUniqueBy(port, port.containerPort)
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: deployments}
spec:
  targets: [{group: apps, kind: Deployment}]
  fields:
    spec.replicas: {maximum: 4}
    spec.template.spec:
      variables:
        all: self.containers + self.?initContainers.orValue([])
      rules:
      - {rule: size(variables.all) < 4, message: too many containers}
      - rule: "!has(self.nodeSelector) || labelSelector.matches({'matchLabels': {'zone': 'a'}}, self.nodeSelector)"
      fields:
        containers[*].ports: {immutable: true}
