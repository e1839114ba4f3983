# A sample default, which /mutate writes.
apiVersion: kcel/v1
kind: RuleSet
metadata:
  name: created-by
spec:
  targets:
    - {group: apps, kind: Deployment}
  fields:
    metadata.annotations:
      during: [create]
      computedDefaults:
        example.com/created-by: request.userInfo.username
