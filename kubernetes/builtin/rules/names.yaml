# The formats of the built-in kinds' names. A kind that is not here may have any name that is safe
# in a URL's path.
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: subdomain-names}
spec:
  nameFormat: dns1123Subdomain
  targets:
  - {kind: ConfigMap}
  - {kind: Endpoints}
  - {kind: LimitRange}
  - {kind: ResourceQuota}
  - {kind: Secret}
  - {kind: ServiceAccount}
  - {group: admissionregistration.k8s.io, kind: ValidatingAdmissionPolicy}
  - {group: admissionregistration.k8s.io, kind: ValidatingAdmissionPolicyBinding}
  - {group: discovery.k8s.io, kind: EndpointSlice}
  - {group: events.k8s.io, kind: Event}
  - {group: networking.k8s.io, kind: Ingress}
  - {group: networking.k8s.io, kind: IngressClass}
  - {group: networking.k8s.io, kind: NetworkPolicy}
  - {group: networking.k8s.io, kind: ServiceCIDR}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: label-names}
spec:
  nameFormat: dns1123Label
  targets:
  - {kind: Namespace}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: service-names}
spec:
  until: "1.34"
  nameFormat: dns1035Label
  targets:
  - {kind: Service}
---
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: later-service-names}
spec:
  since: "1.35"
  nameFormat: dns1123Label
  targets:
  - {kind: Service}
