apiVersion: kcel/v1
kind: RuleSet
metadata: {name: role-binding}
spec:
  targets:
  - {group: rbac.authorization.k8s.io, kind: RoleBinding}
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, binding]
  fields:
    roleRef.kind: {enum: [Role, ClusterRole]}

  definitions:
    binding:
      fields:
        roleRef:
          set:
            apiGroup: "self.apiGroup == '' ? 'rbac.authorization.k8s.io' : self.apiGroup"
          fields:
            apiGroup: {enum: [rbac.authorization.k8s.io]}
            name: {required: true, format: pathSegmentName}
          rules:
          - rule: self == oldSelf
            valueExpression: self
            message: cannot change roleRef
        subjects[*]: {use: subject}

    subject:
      inputs: {}
      fields:
        kind: {enum: [ServiceAccount, User, Group]}
        name: {required: true}
      groups:
      - when: self.kind == 'ServiceAccount'
        fields:
          apiGroup: {enum: ['']}
          name: {when: self != '', format: dns1123Subdomain}
      - when: self.kind in ['User', 'Group']
        fields:
          apiGroup: {default: rbac.authorization.k8s.io, enum: [rbac.authorization.k8s.io]}
