// Rules and objects for the page's tests. They are written as JSON where no place in them matters.

export function documents(...all: object[]): string {
  return all.map((one) => JSON.stringify(one, null, 1)).join("\n---\n");
}

/** Each version has these rules on a `spec` with a number `n` and a list `xs`. */
export function crd(versions: Record<string, string[]>): object {
  const version = ([name, rules]: [string, string[]], index: number) => {
    const xs = { type: "array", items: { type: "string" } };
    const spec = {
      type: "object",
      properties: { n: { type: "integer" }, xs },
      "x-kubernetes-validations": rules.map((rule) => ({ rule })),
    };
    const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
    return { name, served: true, storage: index === 0, schema };
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "notes.example.com" },
    spec: {
      group: "example.com",
      names: { kind: "Note", plural: "notes" },
      scope: "Namespaced",
      versions: Object.entries(versions).map(version),
    },
  };
}

export function note(n: unknown, version = "v1", metadata: object = { name: "a" }): string {
  return documents({ apiVersion: `example.com/${version}`, kind: "Note", metadata, spec: { n } });
}

/** With its binding, for ConfigMaps. */
export function policy(expression: string, failurePolicy = "Fail"): string {
  const head = { apiVersion: "admissionregistration.k8s.io/v1", metadata: { name: "p" } };
  const resourceRules = [
    { apiGroups: [""], apiVersions: ["v1"], operations: ["*"], resources: ["configmaps"] },
  ];
  const spec = {
    failurePolicy,
    matchConstraints: { resourceRules },
    validations: [{ expression }],
  };
  const binding = { policyName: "p", validationActions: ["Deny"] };
  return documents(
    { ...head, kind: "ValidatingAdmissionPolicy", spec },
    { ...head, kind: "ValidatingAdmissionPolicyBinding", spec: binding },
  );
}

export const CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";

const DOUBLED = `[1]${".map(x, [x, x])".repeat(26)}`;

/** It costs little, and is too much work. */
export const TOO_MUCH_WORK = `${DOUBLED} == ${DOUBLED}`;
