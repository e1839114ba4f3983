//! `kcel lsp`, through its protocol.

mod assist;
mod client;
mod diagnostics;
mod fixes;
mod markers;
mod protocol;

/// The first rule of examples/quickstart/crd.yaml.
const RULE: &str = "self.minReplicas <= self.maxReplicas";

const RULE_SET: &str = "\
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: house}
spec:
  targets: [{group: example.com, kind: Scaler}]
  fields:
    spec.target:
      rules:
      - rule: self != 'x'
";

const POLICY: &str = "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: few}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [scalers]}]
  variables:
  - {name: spec, expression: object.spec}
  validations:
  - expression: variables.spec.maxReplicas < 9
";

const TEST: &str = "\
apiVersion: kcel/v1
kind: RuleTest
rules: [crd.yaml]
cases:
- name: too few
  object: {apiVersion: example.com/v1, kind: Scaler, metadata: {name: a}, spec: {target: a, maxReplicas: 0}}
  expect: denied
";

const CONFIG: &str = "apiVersion: kcel/v1\nkind: Config\n";
