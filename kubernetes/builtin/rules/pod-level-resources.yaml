# The resources that a Pod asks for as a whole.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: pod-level-resources}
spec:
  definitions:
    resources:
      variables:
        isWindows: variables.spec.?os.name.orValue('') == 'windows'
      groups:
      - {when: variables.isWindows, forbidden: may not be set for a windows pod}
      - when: '!variables.isWindows'
        use: {pod-resources/requirements: {isPodLevel: true}}
        fields:
          claims: {forbidden: claims may not be set for Resources at pod-level}
          limits[*]:
            key: name
            rules:
            - forEach: |
                variables.spec.?containers.orValue([]).transformList(i, container, container.resources.?limits[?variables.name]
                  .optMap(limit, quantity(limit).isGreaterThan(quantity(self))).orValue(false), i)
              fieldExpression: "'^^containers[%d][%s].limits'.format([item, variables.name])"
              valueExpression: variables.spec.containers[item].resources.limits[variables.name]
              messageExpression: "'must be less than or equal to pod limits of ' + self"
