apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: equivalent}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: [widgets]
      resourceNames: [equivalent]
  validations:
  - {expression: 'false', messageExpression: '[object.apiVersion, dyn(request.kind.version), dyn(request.resource.version),
      dyn(request.requestKind.version), dyn(request.requestResource.version)].map(v, string(v)).join('' '')'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: equivalent}
spec:
  policyName: equivalent
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: exact}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: [widgets]
      resourceNames: [exact]
    matchPolicy: Exact
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: exact}
spec:
  policyName: exact
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: equivalent-excluded}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v2]
      operations: ['*']
      resources: [widgets]
      resourceNames: [equivalent-excluded]
    excludeResourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: [widgets]
      resourceNames: [equivalent-excluded]
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: equivalent-excluded}
spec:
  policyName: equivalent-excluded
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: equivalent-condition}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: [widgets]
      resourceNames: [equivalent-condition]
  matchConditions:
  - {name: c, expression: request.kind.version == 'v1' && request.resource.version == 'v2'}
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: equivalent-condition}
spec:
  policyName: equivalent-condition
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: doubles}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: [widgets]
      resourceNames: [doubles]
  validations:
  - {expression: 'false', messageExpression: string(type(object.spec.ratio) == double) + string(object.spec.note == null)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: doubles}
spec:
  policyName: doubles
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: create-status}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: [widgets]
      resourceNames: [create-status]
  validations:
  - {expression: 'false', messageExpression: string(has(object.status)) + string(object.metadata.generation)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: create-status}
spec:
  policyName: create-status
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: status-write}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: ['*/status']
      resourceNames: [status-write]
  validations:
  - {expression: 'false', messageExpression: request.subResource + string(object.spec.size) + object.status.phase}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: status-write}
spec:
  policyName: status-write
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: delete}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: [widgets]
      resourceNames: [delete]
  validations:
  - {expression: 'false', messageExpression: string(object == null) + string(oldObject.spec.size) + request.options.kind}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: delete}
spec:
  policyName: delete
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: invalid-first}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [example.com]
      apiVersions: [v1]
      operations: ['*']
      resources: [widgets]
      resourceNames: [invalid-first]
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: invalid-first}
spec:
  policyName: invalid-first
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: options}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [options]
  validations:
  - {expression: 'false', messageExpression: request.options.kind + ' ' + request.options.apiVersion + ' ' + string(request.dryRun
      == true || true)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: options}
spec:
  policyName: options
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-old}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [no-old]
  validations:
  - {expression: oldObject.data.a == '1'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-old}
spec:
  policyName: no-old
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: namespace-object}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [namespace-object]
  validations:
  - {expression: 'false', messageExpression: 'namespaceObject.spec.finalizers[0] + namespaceObject.status.phase + namespaceObject.metadata.labels[''kubernetes.io/metadata.name'']
      + string(has(dyn(namespaceObject).kind))'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: namespace-object}
spec:
  policyName: namespace-object
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: stock-namespace}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [stock-namespace]
    namespaceSelector:
      matchExpressions:
      - {key: env, operator: DoesNotExist}
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: stock-namespace}
spec:
  policyName: stock-namespace
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: own-labels}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [namespaces]
      resourceNames: [own-labels]
      scope: Cluster
    namespaceSelector:
      matchLabels: {env: new, kubernetes.io/metadata.name: own-labels}
  validations:
  - {expression: 'false', messageExpression: request.namespace + string(namespaceObject == null)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: own-labels}
spec:
  policyName: own-labels
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: not-namespaced}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [namespaces]
      resourceNames: [not-namespaced]
      scope: Namespaced
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: not-namespaced}
spec:
  policyName: not-namespaced
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: two-conditions}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [two-conditions]
  matchConditions:
  - {name: a, expression: ' object.x == 1 '}
  - {name: b, expression: object.y == 1}
  - {name: c, expression: ' object.x == 1 '}
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: two-conditions}
spec:
  policyName: two-conditions
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: variable-error}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [variable-error]
  variables:
  - {name: a, expression: object.x}
  - {name: b, expression: variables.a}
  validations:
  - {expression: variables.b == 1}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: variable-error}
spec:
  policyName: variable-error
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: variable-presence}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [variable-presence]
  variables:
  - {name: a, expression: object.x}
  validations:
  - {expression: has(variables.a)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: variable-presence}
spec:
  policyName: variable-presence
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: variable-twice}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [variable-twice]
  variables:
  - {name: a, expression: object.kind}
  - {name: b, expression: variables.a}
  - {name: a, expression: object.data.a}
  validations:
  - {expression: 'false', messageExpression: string(variables.b)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: variable-twice}
spec:
  policyName: variable-twice
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: variable-not-bool}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [variable-not-bool]
  variables:
  - {name: a, expression: object.kind}
  validations:
  - {expression: variables.a || false}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: variable-not-bool}
spec:
  policyName: variable-not-bool
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: long-message}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [long-message]
  validations:
  - {expression: 'false', message: ' short ', messageExpression: object.data.a + ''}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: long-message}
spec:
  policyName: long-message
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: multi-line}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [multi-line]
  validations:
  - {expression: "1 ==\n  2\n"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: multi-line}
spec:
  policyName: multi-line
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: multi-line-warning}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [multi-line-warning]
  validations:
  - {expression: "1 ==\n  2\n"}
  - {expression: 'false', message: said}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: multi-line-warning}
spec:
  policyName: multi-line-warning
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: long-warnings}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [long-warnings]
  validations:
  - {expression: 'false', messageExpression: '''0'' + object.data.a'}
  - {expression: 'false', messageExpression: '''1'' + object.data.a'}
  - {expression: 'false', messageExpression: '''2'' + object.data.a'}
  - {expression: 'false', messageExpression: '''3'' + object.data.a'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: long-warnings}
spec:
  policyName: long-warnings
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: audit-only}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [audit-only]
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: audit-only}
spec:
  policyName: audit-only
  validationActions: [Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: annotation-under-warn}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [annotation-under-warn]
  auditAnnotations:
  - {key: a, valueExpression: string(object.x)}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: annotation-under-warn}
spec:
  policyName: annotation-under-warn
  validationActions: [Warn]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: annotation-ignored}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [annotation-ignored]
  failurePolicy: Ignore
  auditAnnotations:
  - {key: a, valueExpression: string(object.x)}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: annotation-ignored}
spec:
  policyName: annotation-ignored
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: annotation-authorizer}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [annotation-authorizer]
  auditAnnotations:
  - {key: a, valueExpression: authorizer.path('/').check('get').reason()}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: annotation-authorizer}
spec:
  policyName: annotation-authorizer
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: masters}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [masters]
  validations:
  - {expression: '!authorizer.requestResource.check(''delete'').allowed() || !authorizer.group('''').resource(''pods'').check(''get'').allowed()'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: masters}
spec:
  policyName: masters
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-param-ref}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [no-param-ref]
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - {expression: 'false', messageExpression: string(params == null)}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-param-ref}
spec:
  policyName: no-param-ref
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: unused-param-ref}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [unused-param-ref]
  validations:
  - {expression: 'false'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unused-param-ref}
spec:
  policyName: unused-param-ref
  validationActions: [Deny]
  paramRef: {name: x, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: unknown-param-kind}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [unknown-param-kind]
  paramKind: {apiVersion: example.com/v1, kind: Absent}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unknown-param-kind}
spec:
  policyName: unknown-param-kind
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: cluster-object-params}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [rbac.authorization.k8s.io]
      apiVersions: [v1]
      operations: ['*']
      resources: [clusterroles]
      resourceNames: [cluster-object-params]
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - {expression: 'true'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: cluster-object-params}
spec:
  policyName: cluster-object-params
  validationActions: [Deny]
  paramRef: {name: x, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: namespace-params}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [namespace-params]
  paramKind: {apiVersion: v1, kind: Namespace}
  validations:
  - {expression: 'false', messageExpression: params.kind + ' ' + params.metadata.labels.env}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: namespace-params}
spec:
  policyName: namespace-params
  validationActions: [Deny]
  paramRef: {name: dev, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: implied-group}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ['']
      apiVersions: [v1]
      operations: ['*']
      resources: [configmaps]
      resourceNames: [implied-group]
  validations:
  - {expression: 'false', messageExpression: 'request.userInfo.groups.join('','')'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: implied-group}
spec:
  policyName: implied-group
  validationActions: [Deny]
