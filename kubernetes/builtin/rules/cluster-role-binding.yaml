apiVersion: kcel/v1
kind: RuleSet
metadata: {name: cluster-role-binding}
spec:
  targets:
  - {group: rbac.authorization.k8s.io, kind: ClusterRoleBinding}
  relax: [required, enum, listKeys]
  during: [create, update]
  use: [core/finalizers, role-binding/binding]
  fields:
    roleRef.kind: {enum: [ClusterRole]}
    subjects[*]:
      when: self.kind == 'ServiceAccount'
      fields:
        namespace: {required: true}
