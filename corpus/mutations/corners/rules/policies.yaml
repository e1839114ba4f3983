---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "uint"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["uint"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: 3u}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "uint"}, "spec": {"policyName": "uint"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "uint-preserved"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["uint-preserved"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{extra: {'a': 3u}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "uint-preserved"}, "spec": {"policyName": "uint-preserved"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "bytes"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["bytes"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{data: b'hi'}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "bytes"}, "spec": {"policyName": "bytes"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "time"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["time"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{since: timestamp('2031-05-06T07:08:09Z')}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "time"}, "spec": {"policyName": "time"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "null-integer"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["null-integer"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: null}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "null-integer"}, "spec": {"policyName": "null-integer"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "null-untyped"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["null-untyped"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{port: null}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "null-untyped"}, "spec": {"policyName": "null-untyped"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "null-preserved"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["null-preserved"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{anything: null}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "null-preserved"}, "spec": {"policyName": "null-preserved"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "none"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["none"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{note: optional.none()}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "none"}, "spec": {"policyName": "none"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "none-not-nullable"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["none-not-nullable"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{owner: optional.none()}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "none-not-nullable"}, "spec": {"policyName": "none-not-nullable"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "none-struct"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["none-struct"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{limits: optional.none(), tags: optional.none()}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "none-struct"}, "spec": {"policyName": "none-struct"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "some"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["some"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{owner: optional.of('ann')}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "some"}, "spec": {"policyName": "some"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "null-from-object"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["null-from-object"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{owner: object.spec.note}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "null-from-object"}, "spec": {"policyName": "null-from-object"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "null-inside-object"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["null-inside-object"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{anything: object.spec.extra}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "null-inside-object"}, "spec": {"policyName": "null-inside-object"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "duration-integer"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["duration-integer"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: duration('1s')}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "duration-integer"}, "spec": {"policyName": "duration-integer"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "list-integer"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["list-integer"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: [1]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "list-integer"}, "spec": {"policyName": "list-integer"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "map-integer"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["map-integer"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: {'a': 1}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "map-integer"}, "spec": {"policyName": "map-integer"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "split-integer"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["split-integer"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: 'a'.split(',')}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "split-integer"}, "spec": {"policyName": "split-integer"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "quantity-integer"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["quantity-integer"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: quantity('1')}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "quantity-integer"}, "spec": {"policyName": "quantity-integer"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "int-key"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["int-key"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{env: {1: 'a'}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "int-key"}, "spec": {"policyName": "int-key"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "int-key-top"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["int-key-top"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: {1: 'a'}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "int-key-top"}, "spec": {"policyName": "int-key-top"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "list-for-int-or-string"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["list-for-int-or-string"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{port: [1]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "list-for-int-or-string"}, "spec": {"policyName": "list-for-int-or-string"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "map-for-int-or-string"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["map-for-int-or-string"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{port: {'a': 1}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "map-for-int-or-string"}, "spec": {"policyName": "map-for-int-or-string"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "list-for-anything"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["list-for-anything"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{anything: [1]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "list-for-anything"}, "spec": {"policyName": "list-for-anything"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "own-map-in-map"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["own-map-in-map"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{extra: {'a': object.spec.limits}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "own-map-in-map"}, "spec": {"policyName": "own-map-in-map"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "own-list-in-map"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["own-list-in-map"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{extra: {'a': object.spec.args}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "own-list-in-map"}, "spec": {"policyName": "own-list-in-map"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "own-items"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["own-items"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{ports: object.spec.ports.filter(p, p.name == 'b')}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "own-items"}, "spec": {"policyName": "own-items"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "joined"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["joined"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{ports: [Object.spec.ports{name: 'z'}] + object.spec.ports}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "joined"}, "spec": {"policyName": "joined"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "joined-wrong-name"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["joined-wrong-name"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{ports: object.spec.ports + [Object.other{name: 'z'}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "joined-wrong-name"}, "spec": {"policyName": "joined-wrong-name"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "joined-to-empty"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["joined-to-empty"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{ports: object.spec.ports + [Object.other{name: 'z'}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "joined-to-empty"}, "spec": {"policyName": "joined-to-empty"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "joined-in-map"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["joined-in-map"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{extra: {'a': ['x'] + ['y']}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "joined-in-map"}, "spec": {"policyName": "joined-in-map"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "joined-maps"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["joined-maps"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{ports: [{'name': 'a'}] + [{'name': 'b'}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "joined-maps"}, "spec": {"policyName": "joined-maps"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "mapped-wrong-name"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["mapped-wrong-name"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{ports: ['a', 'b'].map(n, Object.spec.ports{name: n, aliases: Object.x{}}).filter(p, p.name == 'a')}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "mapped-wrong-name"}, "spec": {"policyName": "mapped-wrong-name"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "split-in-branch"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["split-in-branch"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{tags: has(object.spec.owner) ? object.spec.owner.split('-') : []}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "split-in-branch"}, "spec": {"policyName": "split-in-branch"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "split-variable"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["split-variable"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{tags: variables.parts}}"}}], "variables": [{"name": "parts", "expression": "object.spec.owner.split('-')"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "split-variable"}, "spec": {"policyName": "split-variable"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "split-joined"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["split-joined"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{tags: 'a,b'.split(',') + ['c']}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "split-joined"}, "spec": {"policyName": "split-joined"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "find-all"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["find-all"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{tags: 'ab'.findAll('.')}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "find-all"}, "spec": {"policyName": "find-all"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "groups"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["groups"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{tags: request.userInfo.groups}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "groups"}, "spec": {"policyName": "groups"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "spec-as-map"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["spec-as-map"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: {'owner': 'ann'}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "spec-as-map"}, "spec": {"policyName": "spec-as-map"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "map-with-object"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["map-with-object"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{zones: {'east': Object.spec.zones{weight: 1}}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "map-with-object"}, "spec": {"policyName": "map-with-object"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "literal-field"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["literal-field"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{owner: Object.x{a: 'ann'}.a, paused: has(Object.x{a: 1}.b)}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "literal-field"}, "spec": {"policyName": "literal-field"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "literal-equality"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["literal-equality"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{paused: dyn(Object.x{a: 1}) == dyn(Object.y{a: 1})}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "literal-equality"}, "spec": {"policyName": "literal-equality"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "dyn-result"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["dyn-result"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "object.spec.paused ? Object{} : Object{spec: dyn(1)}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "dyn-result"}, "spec": {"policyName": "dyn-result"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "double-key"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["double-key"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{codes: [2.0]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "double-key"}, "spec": {"policyName": "double-key"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "whole-double"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["whole-double"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: 3.0}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "whole-double"}, "spec": {"policyName": "whole-double"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "nan"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["nan"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{extra: {'a': 1}, ratio: 1e2}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "nan"}, "spec": {"policyName": "nan"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "two-wrong-items"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["two-wrong-items"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{tags: [1, 2]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "two-wrong-items"}, "spec": {"policyName": "two-wrong-items"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "empty-merged-map"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["empty-merged-map"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{env: {}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "empty-merged-map"}, "spec": {"policyName": "empty-merged-map"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "order"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["order"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{codes: [9, 4, 8, 2, 7]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "order"}, "spec": {"policyName": "order"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "order-2"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["order-2"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{codes: [5, 6, 1]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "order-2"}, "spec": {"policyName": "order-2"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "order-3"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["order-3"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{codes: [0, 2, 4]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "order-3"}, "spec": {"policyName": "order-3"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "empty-list-seen"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["empty-list-seen"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{tags: []}}"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{note: has(object.spec.tags) ? 'there' : 'not there'}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "empty-list-seen"}, "spec": {"policyName": "empty-list-seen"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "empty-list-patched"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["empty-list-patched"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{tags: []}}"}}, {"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/tags/-', value: 'a'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "empty-list-patched"}, "spec": {"policyName": "empty-list-patched"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "empty-list-then-other"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["empty-list-then-other"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{tags: []}}"}}, {"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/owner', value: 'a'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "empty-list-then-other"}, "spec": {"policyName": "empty-list-then-other"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "empty-list-preserved"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["empty-list-preserved"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{extra: Object.spec.extra{a: []}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "empty-list-preserved"}, "spec": {"policyName": "empty-list-preserved"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "owner-labels"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["owner-labels"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{annotations: {}, generateName: 'x'}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "owner-labels"}, "spec": {"policyName": "owner-labels"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "metadata-number"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["metadata-number"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'a': 1}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "metadata-number"}, "spec": {"policyName": "metadata-number"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "template-unknown"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["template-unknown"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{template: Object.spec.template{apiVersion: 'v1', kind: 'X', metadata: Object.spec.template.metadata{colour: 'red'}}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "template-unknown"}, "spec": {"policyName": "template-unknown"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "template-finalizers"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["template-finalizers"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{template: Object.spec.template{metadata: Object.spec.template.metadata{finalizers: ['c/d']}}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "template-finalizers"}, "spec": {"policyName": "template-finalizers"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "uuid-number"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["uuid-number"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{id: 3}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "uuid-number"}, "spec": {"policyName": "uuid-number"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "uuid-list"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["uuid-list"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{id: [3]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "uuid-list"}, "spec": {"policyName": "uuid-list"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "needed-empty"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["needed-empty"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{needed: Object.spec.needed{tags: []}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "needed-empty"}, "spec": {"policyName": "needed-empty"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "some-empty"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["some-empty"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{some: []}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "some-empty"}, "spec": {"policyName": "some-empty"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "maybe-empty"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["maybe-empty"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{maybe: []}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "maybe-empty"}, "spec": {"policyName": "maybe-empty"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "open-below"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["open-below"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{open: Object.spec.open{inner: Object.spec.open.inner{b: 'x'}, other: [1]}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "open-below"}, "spec": {"policyName": "open-below"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "open-atomic"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["open-atomic"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{open: Object.spec.open{list: ['a']}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "open-atomic"}, "spec": {"policyName": "open-atomic"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "bare"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["bare"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{bare: {'a': 1}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "bare"}, "spec": {"policyName": "bare"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pairs-one-key"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["pairs-one-key"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{pairs: [Object.spec.pairs{a: 'x'}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pairs-one-key"}, "spec": {"policyName": "pairs-one-key"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pairs-twice"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["pairs-twice"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{pairs: [Object.spec.pairs{z: 1, a: 'x'}, Object.spec.pairs{z: 1, a: 'x'}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pairs-twice"}, "spec": {"policyName": "pairs-twice"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pairs-wrong"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["pairs-wrong"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{pairs: [Object.spec.pairs{z: 1, a: 'x', v: 1}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pairs-wrong"}, "spec": {"policyName": "pairs-wrong"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "nested-type"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates"], "resourceNames": ["nested-type"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{nested: Object.spec.nested{apiVersion: 'v1', kind: 'X', metadata: Object.spec.nested.metadata{name: 'a'}}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "nested-type"}, "spec": {"policyName": "nested-type"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "blob-apply"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["blobs"], "resourceNames": ["blob-apply"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{a: Object.a{b: [2], c: {'x': 1}}, d: [3], metadata: Object.metadata{finalizers: ['a/b']}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "blob-apply"}, "spec": {"policyName": "blob-apply"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "blob-metadata"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["blobs"], "resourceNames": ["blob-metadata"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{colour: 'red'}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "blob-metadata"}, "spec": {"policyName": "blob-metadata"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "blob-namespace"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["blobs"], "resourceNames": ["blob-namespace"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/namespace', value: 'dev'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "blob-namespace"}, "spec": {"policyName": "blob-namespace"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "scale"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["crates/scale"], "resourceNames": ["scale"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: object.spec.replicas + 1}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "scale"}, "spec": {"policyName": "scale"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "other-namespace"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["other-namespace"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/namespace', value: 'live'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "other-namespace"}, "spec": {"policyName": "other-namespace"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "other-namespace-config"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["configmaps"], "resourceNames": ["other-namespace-config"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/namespace', value: 'live'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "other-namespace-config"}, "spec": {"policyName": "other-namespace-config"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "no-namespace"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["no-namespace"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'remove', path: '/metadata/namespace'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "no-namespace"}, "spec": {"policyName": "no-namespace"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "no-metadata"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["no-metadata"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'remove', path: '/metadata'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "no-metadata"}, "spec": {"policyName": "no-metadata"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "no-version"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["no-version"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'remove', path: '/apiVersion'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "no-version"}, "spec": {"policyName": "no-version"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "other-version"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["other-version"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/apiVersion', value: 'works.example.com/v9'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "other-version"}, "spec": {"policyName": "other-version"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "other-kind-then-apply"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["other-kind-then-apply"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/kind', value: 'Other'}]"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: 1}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "other-kind-then-apply"}, "spec": {"policyName": "other-kind-then-apply"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "config-no-kind"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["configmaps"], "resourceNames": ["config-no-kind"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'remove', path: '/kind'}, JSONPatch{op: 'remove', path: '/apiVersion'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "config-no-kind"}, "spec": {"policyName": "config-no-kind"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "root-list"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["root-list"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'replace', path: '', value: [1]}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "root-list"}, "spec": {"policyName": "root-list"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "root-scalar"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["root-scalar"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'replace', path: '', value: 1}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "root-scalar"}, "spec": {"policyName": "root-scalar"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "config-root-list"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["configmaps"], "resourceNames": ["config-root-list"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'replace', path: '', value: [1]}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "config-root-list"}, "spec": {"policyName": "config-root-list"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "root-test"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["root-test"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'test', path: '', value: {'a': 1}}, JSONPatch{op: 'add', path: '/spec/owner', value: 'a'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "root-test"}, "spec": {"policyName": "root-test"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "path-number"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["path-number"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: object.spec.replicas, value: 1}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "path-number"}, "spec": {"policyName": "path-number"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "no-op"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["no-op"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{path: '/spec'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "no-op"}, "spec": {"policyName": "no-op"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "not-a-patch"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["not-a-patch"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/note'}] + dyn([1])"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "not-a-patch"}, "spec": {"policyName": "not-a-patch"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "patch-filtered"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["patch-filtered"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/note', value: 'a'}, JSONPatch{op: 'remove', path: '/x'}].filter(p, p.op == 'add')"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "patch-filtered"}, "spec": {"policyName": "patch-filtered"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "index-word"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["index-word"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/args/x', value: 'b'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "index-word"}, "spec": {"policyName": "index-word"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "index-plus"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["index-plus"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/args/+0', value: 'b'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "index-plus"}, "spec": {"policyName": "index-plus"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "index-far"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["index-far"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/args/-3', value: 'b'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "index-far"}, "spec": {"policyName": "index-far"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "replace-dash"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["replace-dash"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'replace', path: '/spec/args/-', value: 'b'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "replace-dash"}, "spec": {"policyName": "replace-dash"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "copy-index"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["copy-index"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'copy', from: '/spec/args/4', path: '/spec/note'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "copy-index"}, "spec": {"policyName": "copy-index"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "copy-to-index"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["copy-to-index"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'copy', from: '/spec/args/0', path: '/spec/args/5'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "copy-to-index"}, "spec": {"policyName": "copy-to-index"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "copy-no-parent"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["copy-no-parent"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'copy', from: '/spec/a/b', path: '/spec/note'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "copy-no-parent"}, "spec": {"policyName": "copy-no-parent"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "copy-no-target"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["copy-no-target"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'copy', from: '/kind', path: '/spec/a/b'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "copy-no-target"}, "spec": {"policyName": "copy-no-target"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "copy-no-from"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["copy-no-from"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'copy', path: '/spec/note'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "copy-no-from"}, "spec": {"policyName": "copy-no-from"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "move-index"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["move-index"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'move', from: '/spec/args/0', path: '/spec/args/-'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "move-index"}, "spec": {"policyName": "move-index"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "move-far"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["move-far"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'move', from: '/spec/args/0', path: '/spec/args/3'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "move-far"}, "spec": {"policyName": "move-far"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "move-no-index"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["move-no-index"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'move', from: '/spec/args/2', path: '/spec/note'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "move-no-index"}, "spec": {"policyName": "move-no-index"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "remove-no-parent"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["remove-no-parent"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'remove', path: '/spec/a/b'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "remove-no-parent"}, "spec": {"policyName": "remove-no-parent"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "copy-doubling"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["copy-doubling"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/0'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/1'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/2'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/3'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/4'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/5'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/6'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/7'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/8'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/9'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/10'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/11'}, JSONPatch{op: 'copy', from: '/spec/extra', path: '/spec/extra/12'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "copy-doubling"}, "spec": {"policyName": "copy-doubling"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "test-empty-as-null"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["test-empty-as-null"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'test', path: '/spec/env', value: null}, JSONPatch{op: 'add', path: '/spec/note', value: 'held'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "test-empty-as-null"}, "spec": {"policyName": "test-empty-as-null"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "test-nested"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["test-nested"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'test', path: '/spec/extra', value: object.spec.extra}, JSONPatch{op: 'add', path: '/spec/note', value: 'held'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "test-nested"}, "spec": {"policyName": "test-nested"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "test-double"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["test-double"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'test', path: '/spec/ratio', value: 2.0}, JSONPatch{op: 'add', path: '/spec/note', value: 'held'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "test-double"}, "spec": {"policyName": "test-double"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "test-large"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["test-large"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'test', path: '/spec/big', value: 9007199254740993}, JSONPatch{op: 'add', path: '/spec/note', value: 'held'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "test-large"}, "spec": {"policyName": "test-large"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "test-added-null"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["test-added-null"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/note', value: null}, JSONPatch{op: 'test', path: '/spec/note', value: null}, JSONPatch{op: 'add', path: '/spec/owner', value: 'held'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "test-added-null"}, "spec": {"policyName": "test-added-null"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-nested"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-nested"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/extra', value: {'a': {'b': [[1]]}}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-nested"}, "spec": {"policyName": "value-nested"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-split"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-split"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/args', value: 'a,b'.split(',')}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-split"}, "spec": {"policyName": "value-split"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-int-key"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-int-key"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/extra', value: {1: 2}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-int-key"}, "spec": {"policyName": "value-int-key"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-none"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-none"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/note', value: optional.none()}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-none"}, "spec": {"policyName": "value-none"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-some"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-some"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/note', value: optional.of('a')}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-some"}, "spec": {"policyName": "value-some"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-type"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-type"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/note', value: type(1)}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-type"}, "spec": {"policyName": "value-type"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-url"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-url"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/note', value: url('https://a.example')}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-url"}, "spec": {"policyName": "value-url"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-ip"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-ip"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/note', value: ip('10.0.0.1')}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-ip"}, "spec": {"policyName": "value-ip"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-patch"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-patch"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/extra', value: JSONPatch{op: 'a'}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-patch"}, "spec": {"policyName": "value-patch"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-time"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-time"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/extra', value: {'a': dyn(timestamp('2031-05-06T07:08:09.5+02:00')), 'b': dyn(duration('-1h')), 'c': dyn(18446744073709551615u), 'd': dyn(1e21)}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-time"}, "spec": {"policyName": "value-time"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-object-large"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-object-large"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/extra', value: Object.x{a: 9007199254740993, b: b'hi', c: 2u, d: [], e: optional.none()}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-object-large"}, "spec": {"policyName": "value-object-large"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-object-null"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-object-null"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/extra', value: Object.x{a: null}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-object-null"}, "spec": {"policyName": "value-object-null"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-object-nested"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-object-nested"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/extra', value: Object.x{a: [[1]]}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-object-nested"}, "spec": {"policyName": "value-object-nested"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-object-split"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-object-split"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/extra', value: Object.x{a: 'a'.split(',')}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-object-split"}, "spec": {"policyName": "value-object-split"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-object-time"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-object-time"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/extra', value: Object.x{a: duration('1s')}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-object-time"}, "spec": {"policyName": "value-object-time"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-objects-joined"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-objects-joined"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/ports', value: object.spec.ports + [Object.spec.ports{name: 'b'}]}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-objects-joined"}, "spec": {"policyName": "value-objects-joined"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "value-objects-inside"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["value-objects-inside"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/extra', value: Object.x{a: [Object.x.a{b: 1}]}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "value-objects-inside"}, "spec": {"policyName": "value-objects-inside"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "null-in-list"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["null-in-list"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/args/-', value: null}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "null-in-list"}, "spec": {"policyName": "null-in-list"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "null-in-map"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["null-in-map"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/env/a', value: null}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "null-in-map"}, "spec": {"policyName": "null-in-map"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "null-then-apply"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["null-then-apply"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/owner', value: null}]"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: 1}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "null-then-apply"}, "spec": {"policyName": "null-then-apply"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "unknown-then-apply"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["unknown-then-apply"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/colour', value: 'red'}]"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: 1}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "unknown-then-apply"}, "spec": {"policyName": "unknown-then-apply"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "labels-empty-then-add"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["labels-empty-then-add"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/labels', value: {}}]"}}, {"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/labels/a', value: 'b'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "labels-empty-then-add"}, "spec": {"policyName": "labels-empty-then-add"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "labels-one-wrong"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["labels-one-wrong"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/labels', value: {'a': dyn(1), 'b': dyn('c')}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "labels-one-wrong"}, "spec": {"policyName": "labels-one-wrong"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "name-number"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["name-number"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/name', value: 1}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "name-number"}, "spec": {"policyName": "name-number"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "finalizers-wrong"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["finalizers-wrong"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/finalizers', value: 'a'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "finalizers-wrong"}, "spec": {"policyName": "finalizers-wrong"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "label-null"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["label-null"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/labels', value: {'a': null}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "label-null"}, "spec": {"policyName": "label-null"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "template-bad-metadata"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["template-bad-metadata"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/template', value: {'apiVersion': dyn('v1'), 'kind': dyn('X'), 'metadata': dyn({'name': 1})}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "template-bad-metadata"}, "spec": {"policyName": "template-bad-metadata"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "seen-metadata"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["seen-metadata"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{extra: Object.spec.extra{uid: has(object.metadata.uid), generation: has(object.metadata.generation), time: has(object.metadata.creationTimestamp), gone: has(object.metadata.deletionTimestamp), name: request.name}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "seen-metadata"}, "spec": {"policyName": "seen-metadata"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "seen-status"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["seen-status"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{note: object.status.phase}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "seen-status"}, "spec": {"policyName": "seen-status"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "seen-old"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["seen-old"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{extra: Object.spec.extra{old: oldObject.metadata.generation, new: has(object.metadata.generation)}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "seen-old"}, "spec": {"policyName": "seen-old"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "renamed-request"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["renamed-request"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/name', value: 'renamed'}]"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{note: request.name}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "renamed-request"}, "spec": {"policyName": "renamed-request"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy", "metadata": {"name": "renamed-request"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"]}], "objectSelector": {"matchLabels": {"case": "renamed-request"}}}, "validations": [{"expression": "false", "messageExpression": "request.name + ' ' + object.metadata.name"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicyBinding", "metadata": {"name": "renamed-request"}, "spec": {"policyName": "renamed-request", "validationActions": ["Warn"]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "unknown-seen"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["unknown-seen"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/colour', value: 'red'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "unknown-seen"}, "spec": {"policyName": "unknown-seen"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy", "metadata": {"name": "unknown-seen"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"]}], "objectSelector": {"matchLabels": {"case": "unknown-seen"}}}, "validations": [{"expression": "false", "messageExpression": "object.spec.colour + ''"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicyBinding", "metadata": {"name": "unknown-seen"}, "spec": {"policyName": "unknown-seen", "validationActions": ["Warn"]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "again-condition-fails"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["again-condition-fails"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'remove', path: '/spec/owner'}]"}}], "matchConditions": [{"name": "c", "expression": "object.spec.owner == 'a'"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "again-condition-fails"}, "spec": {"policyName": "again-condition-fails"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "expression-spaces"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["works.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["gadgets"], "resourceNames": ["expression-spaces"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "  Object{spec: Object.spec{owner: object.spec.x}}\n"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "expression-spaces"}, "spec": {"policyName": "expression-spaces"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-quantity-number"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-quantity-number"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', resources: Object.spec.containers.resources{limits: {'cpu': 2}}}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-quantity-number"}, "spec": {"policyName": "pod-quantity-number"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-quantity-double"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-quantity-double"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', resources: Object.spec.containers.resources{limits: {'cpu': 0.5}}}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-quantity-double"}, "spec": {"policyName": "pod-quantity-double"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-quantity-bad"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-quantity-bad"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', resources: Object.spec.containers.resources{limits: {'cpu': 'lots'}}}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-quantity-bad"}, "spec": {"policyName": "pod-quantity-bad"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-quantity-bool"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-quantity-bool"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', resources: Object.spec.containers.resources{limits: {'cpu': true}}}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-quantity-bool"}, "spec": {"policyName": "pod-quantity-bool"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-double"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-double"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{terminationGracePeriodSeconds: 1.5}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-double"}, "spec": {"policyName": "pod-double"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-whole-double"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-whole-double"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{terminationGracePeriodSeconds: 2.0}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-whole-double"}, "spec": {"policyName": "pod-whole-double"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-zero"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-zero"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{hostNetwork: false, hostname: '', dnsPolicy: ''}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-zero"}, "spec": {"policyName": "pod-zero"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-no-name"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-no-name"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{image: 'x'}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-no-name"}, "spec": {"policyName": "pod-no-name"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-port-no-key"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-port-no-key"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', ports: [Object.spec.containers.ports{name: 'x'}]}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-port-no-key"}, "spec": {"policyName": "pod-port-no-key"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-port-wrong"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-port-wrong"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', ports: [Object.spec.containers.ports{containerPort: 80, name: 1}]}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-port-wrong"}, "spec": {"policyName": "pod-port-wrong"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-probe"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-probe"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', livenessProbe: Object.spec.containers.livenessProbe{httpGet: Object.spec.containers.livenessProbe.httpGet{port: 80}}}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-probe"}, "spec": {"policyName": "pod-probe"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-probe-bool"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-probe-bool"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', livenessProbe: Object.spec.containers.livenessProbe{httpGet: Object.spec.containers.livenessProbe.httpGet{port: true}}}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-probe-bool"}, "spec": {"policyName": "pod-probe-bool"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-probe-list"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-probe-list"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', livenessProbe: Object.spec.containers.livenessProbe{httpGet: Object.spec.containers.livenessProbe.httpGet{port: [1]}}}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-probe-list"}, "spec": {"policyName": "pod-probe-list"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-secret-ref"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-secret-ref"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', env: [Object.spec.containers.env{name: 'A', valueFrom: Object.spec.containers.env.valueFrom{secretKeyRef: Object.spec.containers.env.valueFrom.secretKeyRef{name: 'a', key: 'b'}}}]}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-secret-ref"}, "spec": {"policyName": "pod-secret-ref"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-pull-secret"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-pull-secret"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{imagePullSecrets: [Object.spec.imagePullSecrets{name: 'a'}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-pull-secret"}, "spec": {"policyName": "pod-pull-secret"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-volume"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-volume"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{volumes: [Object.spec.volumes{name: 'v'}], containers: [Object.spec.containers{name: 'app', volumeMounts: [Object.spec.containers.volumeMounts{name: 'v', mountPath: '/v'}]}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-volume"}, "spec": {"policyName": "pod-volume"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-none"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-none"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{restartPolicy: optional.none()}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-none"}, "spec": {"policyName": "pod-none"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-account"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-account"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{serviceAccountName: 'robot'}}"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'a': object.spec.?serviceAccount.orValue('none')}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-account"}, "spec": {"policyName": "pod-account"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-status-seen"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-status-seen"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/status/message', value: 'a'}]"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'a': string(has(object.status.phase)), 'b': string(has(object.metadata.creationTimestamp))}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-status-seen"}, "spec": {"policyName": "pod-status-seen"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-patch-double"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-patch-double"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/priority', value: 1.5}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-patch-double"}, "spec": {"policyName": "pod-patch-double"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-patch-string"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-patch-string"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/containers/0/ports/0/containerPort', value: '80'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-patch-string"}, "spec": {"policyName": "pod-patch-string"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-patch-quantity"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-patch-quantity"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/containers/0/resources/limits', value: {'cpu': 'lots'}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-patch-quantity"}, "spec": {"policyName": "pod-patch-quantity"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-patch-null"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-patch-null"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/restartPolicy', value: null}]"}}, {"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/containers/0/args', value: [null]}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-patch-null"}, "spec": {"policyName": "pod-patch-null"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-patch-two-unknown"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-patch-two-unknown"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/z', value: 1}, JSONPatch{op: 'add', path: '/metadata/y', value: 1}, JSONPatch{op: 'add', path: '/a', value: 1}, JSONPatch{op: 'add', path: '/spec/containers/0/b', value: 1}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-patch-two-unknown"}, "spec": {"policyName": "pod-patch-two-unknown"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-patch-label"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-patch-label"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/labels', value: {'a': 1}}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-patch-label"}, "spec": {"policyName": "pod-patch-label"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-patch-case"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-patch-case"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/HostName', value: 'a'}]"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-patch-case"}, "spec": {"policyName": "pod-patch-case"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "pod-requests-defaulted"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"], "resourceNames": ["pod-requests-defaulted"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/containers/0/resources/limits', value: {'cpu': '1000m'}}]"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'a': object.spec.containers[0].resources.requests.cpu}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "pod-requests-defaulted"}, "spec": {"policyName": "pod-requests-defaulted"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "secret-text"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["secrets"], "resourceNames": ["secret-text"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{stringData: {'b': 'there'}, metadata: Object.metadata{labels: {'a': string(has(object.stringData)), 'b': string(has(object.data))}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "secret-text"}, "spec": {"policyName": "secret-text"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "secret-text-twice"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["secrets"], "resourceNames": ["secret-text-twice"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{stringData: {'b': 'there'}}"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'a': string(has(object.stringData)), 'b': string(has(object.data))}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "secret-text-twice"}, "spec": {"policyName": "secret-text-twice"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "namespace-labels"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["namespaces"], "resourceNames": ["namespace-labels"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'a': string(object.metadata.labels['kubernetes.io/metadata.name']), 'b': string(namespaceObject == null), 'c': string(request.namespace)}}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "namespace-labels"}, "spec": {"policyName": "namespace-labels"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicy", "metadata": {"name": "service-port"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["services"], "resourceNames": ["service-port"]}]}, "reinvocationPolicy": "Never", "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{ports: [Object.spec.ports{name: 'b', port: 81}, Object.spec.ports{port: 80, targetPort: 'web'}]}}"}}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": "MutatingAdmissionPolicyBinding", "metadata": {"name": "service-port"}, "spec": {"policyName": "service-port"}}
