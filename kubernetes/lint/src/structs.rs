//! The Go types that the server decodes a CRD into. Fields are in the order of the internal
//! types, which is the order of its dumps.

#[derive(Clone, Copy)]
pub(crate) enum Go {
    Text,
    Flag,
    Int32,
    Int64,
    Float,
    Bytes,
    Time,
    /// Any JSON.
    Raw,
    /// A type that has its own name in errors.
    Named(&'static str, &'static Go),
    /// Tells a zero value from an absent one.
    Pointer(&'static Go),
    List(&'static Go),
    Map(&'static Go),
    Struct(&'static Struct),
    /// A schema or something else. These decode themselves, and never strictly.
    SchemaOr(Alternative),
    /// A field from this minor release on.
    Since(u16, &'static Go),
    /// A field of ours, which the schema reader judges.
    Addition,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Alternative {
    Schemas,
    Flag,
    Texts,
}

pub(crate) struct Struct {
    pub name: &'static str,
    pub fields: &'static [(&'static str, Go)],
}

impl Go {
    /// As Go's errors write it.
    pub fn name(self) -> String {
        match self {
            Self::Text | Self::Time => "string".into(),
            Self::Flag => "bool".into(),
            Self::Int32 => "int32".into(),
            Self::Int64 => "int64".into(),
            Self::Float => "float64".into(),
            Self::Bytes => "[]uint8".into(),
            Self::Raw | Self::Addition => "v1.JSON".into(),
            Self::Named(name, _) => name.into(),
            Self::Pointer(inner) | Self::Since(_, inner) => inner.name(),
            Self::List(item) => format!("[]{}", item.name()),
            Self::Map(value) => format!("map[string]{}", value.name()),
            Self::Struct(of) => format!("v1.{}", of.name),
            Self::SchemaOr(_) => "v1.JSONSchemaProps".into(),
        }
    }
}

/// The name of the Go field that has this JSON name.
pub(crate) fn field_name(json_name: &str) -> String {
    match json_name {
        "id" | "url" => json_name.to_uppercase(),
        "jsonPath" => "JSONPath".into(),
        _ => {
            let name = json_name.trim_start_matches('$').replace("-kubernetes", "");
            name.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
        }
    }
}

const TEXTS: Go = Go::List(&Go::Text);
const OPTIONAL_TEXT: Go = Go::Pointer(&Go::Text);
const OPTIONAL_FLAG: Go = Go::Pointer(&Go::Flag);
const OPTIONAL_INT: Go = Go::Pointer(&Go::Int64);
const OPTIONAL_FLOAT: Go = Go::Pointer(&Go::Float);
const UID: Go = Go::Named("types.UID", &Go::Text);

pub(crate) static CRD: Struct = Struct {
    name: "CustomResourceDefinition",
    fields: &[
        ("apiVersion", Go::Text),
        ("kind", Go::Text),
        ("metadata", Go::Struct(&METADATA)),
        ("spec", Go::Struct(&SPEC)),
        ("status", Go::Struct(&STATUS)),
    ],
};

static METADATA: Struct = Struct {
    name: "ObjectMeta",
    fields: &[
        ("name", Go::Text),
        ("generateName", Go::Text),
        ("namespace", Go::Text),
        ("selfLink", Go::Text),
        ("uid", UID),
        ("resourceVersion", Go::Text),
        ("generation", Go::Int64),
        ("creationTimestamp", Go::Time),
        ("deletionTimestamp", Go::Time),
        ("deletionGracePeriodSeconds", OPTIONAL_INT),
        ("labels", Go::Map(&Go::Text)),
        ("annotations", Go::Map(&Go::Text)),
        ("ownerReferences", Go::List(&Go::Struct(&OWNER))),
        ("finalizers", TEXTS),
        ("managedFields", Go::Named("[]v1.ManagedFieldsEntry", &Go::List(&Go::Raw))),
    ],
};

static OWNER: Struct = Struct {
    name: "OwnerReference",
    fields: &[
        ("apiVersion", Go::Text),
        ("kind", Go::Text),
        ("name", Go::Text),
        ("uid", UID),
        ("controller", OPTIONAL_FLAG),
        ("blockOwnerDeletion", OPTIONAL_FLAG),
    ],
};

static STATUS: Struct = Struct {
    name: "CustomResourceDefinitionStatus",
    fields: &[
        ("conditions", Go::List(&Go::Struct(&CONDITION))),
        ("acceptedNames", Go::Struct(&NAMES)),
        ("storedVersions", TEXTS),
        ("observedGeneration", Go::Since(35, &Go::Int64)),
    ],
};

static CONDITION: Struct = Struct {
    name: "CustomResourceDefinitionCondition",
    fields: &[
        ("type", Go::Named("v1.CustomResourceDefinitionConditionType", &Go::Text)),
        ("status", Go::Named("v1.ConditionStatus", &Go::Text)),
        ("lastTransitionTime", Go::Time),
        ("reason", Go::Text),
        ("message", Go::Text),
        ("observedGeneration", Go::Since(35, &Go::Int64)),
    ],
};

static SPEC: Struct = Struct {
    name: "CustomResourceDefinitionSpec",
    fields: &[
        ("group", Go::Text),
        ("names", Go::Struct(&NAMES)),
        ("scope", Go::Named("v1.ResourceScope", &Go::Text)),
        ("versions", VERSIONS),
        ("conversion", Go::Pointer(&Go::Struct(&CONVERSION))),
        ("preserveUnknownFields", Go::Flag),
    ],
};

static NAMES: Struct = Struct {
    name: "CustomResourceDefinitionNames",
    fields: &[
        ("plural", Go::Text),
        ("singular", Go::Text),
        ("shortNames", TEXTS),
        ("kind", Go::Text),
        ("listKind", Go::Text),
        ("categories", TEXTS),
        ("x-kcel-format", Go::Addition),
    ],
};

static CONVERSION: Struct = Struct {
    name: "CustomResourceConversion",
    fields: &[
        ("strategy", Go::Named("v1.ConversionStrategyType", &Go::Text)),
        ("webhook", Go::Pointer(&Go::Struct(&WEBHOOK))),
    ],
};

static WEBHOOK: Struct = Struct {
    name: "WebhookConversion",
    fields: &[
        ("clientConfig", Go::Pointer(&Go::Struct(&CLIENT_CONFIG))),
        ("conversionReviewVersions", TEXTS),
    ],
};

static CLIENT_CONFIG: Struct = Struct {
    name: "WebhookClientConfig",
    fields: &[
        ("url", OPTIONAL_TEXT),
        ("service", Go::Pointer(&Go::Struct(&SERVICE))),
        ("caBundle", Go::Bytes),
    ],
};

static SERVICE: Struct = Struct {
    name: "ServiceReference",
    fields: &[
        ("namespace", Go::Text),
        ("name", Go::Text),
        ("path", OPTIONAL_TEXT),
        ("port", Go::Pointer(&Go::Int32)),
    ],
};

pub(crate) const VERSIONS: Go = Go::List(&Go::Struct(&VERSION));

pub(crate) static VERSION: Struct = Struct {
    name: "CustomResourceDefinitionVersion",
    fields: &[
        ("name", Go::Text),
        ("served", Go::Flag),
        ("storage", Go::Flag),
        ("deprecated", Go::Flag),
        ("deprecationWarning", OPTIONAL_TEXT),
        ("schema", Go::Pointer(&Go::Struct(&VALIDATION))),
        ("subresources", Go::Pointer(&Go::Struct(&SUBRESOURCES))),
        ("additionalPrinterColumns", Go::List(&Go::Struct(&COLUMN))),
        ("selectableFields", Go::List(&Go::Struct(&SELECTABLE))),
    ],
};

static VALIDATION: Struct = Struct {
    name: "CustomResourceValidation",
    fields: &[("openAPIV3Schema", Go::Pointer(&Go::Struct(&SCHEMA)))],
};

static SUBRESOURCES: Struct = Struct {
    name: "CustomResourceSubresources",
    fields: &[
        ("status", Go::Pointer(&Go::Struct(&STATUS_SUBRESOURCE))),
        ("scale", Go::Pointer(&Go::Struct(&SCALE))),
    ],
};

static STATUS_SUBRESOURCE: Struct = Struct { name: "CustomResourceSubresourceStatus", fields: &[] };

static SCALE: Struct = Struct {
    name: "CustomResourceSubresourceScale",
    fields: &[
        ("specReplicasPath", Go::Text),
        ("statusReplicasPath", Go::Text),
        ("labelSelectorPath", OPTIONAL_TEXT),
    ],
};

static COLUMN: Struct = Struct {
    name: "CustomResourceColumnDefinition",
    fields: &[
        ("name", Go::Text),
        ("type", Go::Text),
        ("format", Go::Text),
        ("description", Go::Text),
        ("priority", Go::Int32),
        ("jsonPath", Go::Text),
    ],
};

static SELECTABLE: Struct = Struct { name: "SelectableField", fields: &[("jsonPath", Go::Text)] };

pub(crate) static SCHEMA: Struct = Struct {
    name: "JSONSchemaProps",
    fields: &[
        ("id", Go::Text),
        ("$schema", Go::Named("v1.JSONSchemaURL", &Go::Text)),
        ("$ref", OPTIONAL_TEXT),
        ("description", Go::Text),
        ("type", Go::Text),
        ("nullable", Go::Flag),
        ("format", Go::Text),
        ("title", Go::Text),
        ("default", Go::Raw),
        ("maximum", OPTIONAL_FLOAT),
        ("exclusiveMaximum", Go::Flag),
        ("minimum", OPTIONAL_FLOAT),
        ("exclusiveMinimum", Go::Flag),
        ("maxLength", OPTIONAL_INT),
        ("minLength", OPTIONAL_INT),
        ("pattern", Go::Text),
        ("maxItems", OPTIONAL_INT),
        ("minItems", OPTIONAL_INT),
        ("uniqueItems", Go::Flag),
        ("multipleOf", OPTIONAL_FLOAT),
        ("enum", Go::List(&Go::Raw)),
        ("maxProperties", OPTIONAL_INT),
        ("minProperties", OPTIONAL_INT),
        ("required", TEXTS),
        ("items", Go::SchemaOr(Alternative::Schemas)),
        ("allOf", Go::List(&Go::Struct(&SCHEMA))),
        ("oneOf", Go::List(&Go::Struct(&SCHEMA))),
        ("anyOf", Go::List(&Go::Struct(&SCHEMA))),
        ("not", Go::Pointer(&Go::Struct(&SCHEMA))),
        ("properties", Go::Map(&Go::Struct(&SCHEMA))),
        ("additionalProperties", Go::SchemaOr(Alternative::Flag)),
        ("patternProperties", Go::Map(&Go::Struct(&SCHEMA))),
        (
            "dependencies",
            Go::Named("v1.JSONSchemaDependencies", &Go::Map(&Go::SchemaOr(Alternative::Texts))),
        ),
        ("additionalItems", Go::SchemaOr(Alternative::Flag)),
        ("definitions", Go::Named("v1.JSONSchemaDefinitions", &Go::Map(&Go::Struct(&SCHEMA)))),
        ("externalDocs", Go::Pointer(&Go::Struct(&EXTERNAL_DOCS))),
        ("example", Go::Raw),
        ("x-kubernetes-preserve-unknown-fields", OPTIONAL_FLAG),
        ("x-kubernetes-embedded-resource", Go::Flag),
        ("x-kubernetes-int-or-string", Go::Flag),
        ("x-kubernetes-list-map-keys", TEXTS),
        ("x-kubernetes-list-type", OPTIONAL_TEXT),
        ("x-kubernetes-map-type", OPTIONAL_TEXT),
        (
            "x-kubernetes-validations",
            Go::Named("v1.ValidationRules", &Go::List(&Go::Struct(&RULE))),
        ),
        ("x-kcel-variables", Go::Addition),
        ("x-kcel-defaults", Go::Addition),
        ("x-kcel-advisory", Go::Addition),
    ],
};

pub(crate) static SCHEMAS: Go = Go::List(&Go::Struct(&SCHEMA));

static EXTERNAL_DOCS: Struct = Struct {
    name: "ExternalDocumentation",
    fields: &[("description", Go::Text), ("url", Go::Text)],
};

pub(crate) static RULE: Struct = Struct {
    name: "ValidationRule",
    fields: &[
        ("rule", Go::Text),
        ("message", Go::Text),
        ("messageExpression", Go::Text),
        ("reason", Go::Pointer(&Go::Named("v1.FieldValueErrorReason", &Go::Text))),
        ("fieldPath", Go::Text),
        ("optionalOldSelf", OPTIONAL_FLAG),
        ("name", Go::Addition),
        ("fieldExpression", Go::Addition),
        ("valueExpression", Go::Addition),
        ("forEach", Go::Addition),
        ("severity", Go::Addition),
        ("always", Go::Addition),
    ],
};
