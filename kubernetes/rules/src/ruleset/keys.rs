//! The keys of a rule set. The reader takes no others, and the JSON Schema is made of them.

use Shape::{
    Any, Block, Count, Definition, Either, Expression, Flag, List, Map, Message, Number, Object,
    Release, Text, True, Words,
};

/// A name, the shape of its value, and its meaning.
pub(super) struct Key(pub &'static str, pub Shape, pub &'static str);

pub(super) enum Shape {
    Any,
    Text,
    Expression,
    Flag,
    True,
    Count,
    Number,
    /// `true`, or a text.
    Message,
    Release,
    Words(&'static [&'static str]),
    List(&'static Shape),
    /// By any name.
    Map(&'static Shape),
    Object(&'static [Key]),
    Either(&'static [Shape]),
    Block,
    /// A block with the keys of [`DEFINITION`].
    Definition,
    /// A block with the keys of [`SPEC`].
    Spec,
}

const SEVERITY: Shape = Words(&["Error", "Warning"]);
const PUBLISHED: Shape = List(&Words(&["required", "enum", "listKeys"]));
const USE: Shape = Either(&[Text, Map(&Any)]);
const OPERATIONS: Shape = List(&Words(&[
    "create",
    "update",
    "delete",
    "status",
    "scale",
    "ephemeralcontainers",
    "!status",
    "!scale",
    "!ephemeralcontainers",
]));
const REASON: Shape = Either(&[
    Words(&[
        "Invalid",
        "Required",
        "Forbidden",
        "Duplicate",
        "NotSupported",
        "NotFound",
        "TooLong",
        "TooMany",
        "TypeInvalid",
        "Internal",
        "BadRequest",
    ]),
    Text,
]);

pub(super) const DOCUMENT: &[Key] = &[
    Key("apiVersion", Words(&["kcel/v1"]), "The version of the format."),
    Key("kind", Words(&["RuleSet"]), "Checks and defaults for kinds, apart from their schemas."),
    Key("metadata", Map(&Any), "Its `name` is how other rule sets use its definitions."),
    Key("spec", Shape::Spec, "The targets, and a block for the whole object."),
];

pub(super) const SPEC: &[Key] = &[
    Key("createsStatus", Flag, "Whether a create keeps its `status`, as a Node's does."),
    Key("definitions", Map(&Definition), "Blocks to use in several places, by name."),
    Key("deprecationWarning", Text, "A warning for every write."),
    Key("nameFormat", Text, "The format of `metadata.name`, such as `dns1123Label`."),
    Key("scope", Words(&["Namespaced", "Cluster"]), "In place of the kind's own."),
    Key("subresources", Object(SUBRESOURCES), "The field that each subresource changes."),
    Key("targets", List(&Object(TARGET)), "The kinds or built-in types that it applies to."),
];

/// The kind's definition says which field `status` and `scale` take.
pub(super) const SUBRESOURCES: &[Key] =
    &[Key("ephemeralcontainers", Text, "A path, such as `spec.ephemeralContainers`.")];

/// The first stands alone.
pub(super) const TARGET: &[Key] = &[
    Key("type", Text, "A struct of the built-in kinds, such as `Container`, wherever it occurs."),
    Key("group", Text, "The API group; none for the core group."),
    Key("kind", Text, "The kind."),
    Key("versions", List(&Text), "Its versions, if not all."),
];

pub(super) const DEFINITION: &[Key] = &[
    Key("inputs", Map(&Any), "Its variables, each with a default or null. A string is CEL."),
    Key("parameters", Map(&Any), "As `inputs`, but a string is a constant."),
];

/// Beside those of the [`CHECKS`].
pub(super) const BLOCK: &[Key] = &[
    Key("computedDefaults", Map(&Expression), "Expressions for the properties that are absent."),
    Key("default", Any, "This property's value when it is absent."),
    Key("description", Text, "For readers."),
    Key("droppedWithout", Text, "A feature gate. Where it is off, this value is removed."),
    Key("during", OPERATIONS, "The operations that the block is for; by default all but delete."),
    Key("enforce", PUBLISHED, "The schema's checks to make errors, where they are only advice."),
    Key("featureGate", Text, "A feature gate that must be on, or with `!` before it off."),
    Key("fieldExpression", Expression, "Computes the path that errors here name."),
    Key("fields", Map(&Block), "Blocks by path from here, such as `spec.ports[*].name`."),
    Key("givenEmpty", Text, "Names a variable with the fields that were given as [] or {}."),
    Key("groups", List(&Block), "Further blocks for this place, usually each with a `when`."),
    Key("key", Text, "Names a variable with this item's index or this value's key."),
    Key("passed", Map(&Text), "Variables with the indexes of a list's items that have no error."),
    Key("path", Text, "Names a variable with the path to here."),
    Key("ratchet", Flag, "Whether an update passes over the values that it leaves unchanged."),
    Key("relax", PUBLISHED, "The schema's checks to lift, here and below."),
    Key("reportAs", Text, "The path that errors here name. Each leading `^` goes up a step."),
    Key("rules", List(&Object(RULE)), "Expressions that must hold here."),
    Key("set", Map(&Expression), "Expressions whose results replace properties."),
    Key("severity", SEVERITY, "With `Warning`, the block's checks only warn."),
    Key("since", Release, "The first release that the block is for, in quotes."),
    Key(
        "unchecked",
        Either(&[Flag, Words(&["otherwise"])]),
        "Whether only defaults and `set` apply, here and below. With `otherwise`, where `when` does not hold.",
    ),
    Key("until", Release, "The last release that the block is for, in quotes."),
    Key("use", Either(&[USE, List(&USE)]), "Definitions: `NAME`, or `NAME: {INPUT: VALUE}`."),
    Key("variables", Map(&Expression), "Expressions by name: `variables.NAME`, here and below."),
    Key("when", Expression, "Unless it holds, the block is passed over."),
];

pub(super) const CHECKS: &[Key] = &[
    Key("enum", List(&Any), "The values that are allowed."),
    Key("exclusiveMinimum", Number, "The value must be above this."),
    Key("expression", Words(&["matchCondition", "deviceSelector"]), "The value must be such CEL."),
    Key("forbidden", Message, "The value must be absent. `true`, or a message."),
    Key("format", Text, "A name format or an OpenAPI format."),
    Key("immutable", Either(&[Message, Object(IMMUTABLE)]), "An update may not change the value."),
    Key("maxItems", Count, "The most items."),
    Key("maxLength", Count, "The most bytes."),
    Key("maximum", Number, "The greatest value."),
    Key("minItems", Count, "The fewest items."),
    Key("minLength", Count, "The fewest bytes."),
    Key("minimum", Number, "The least value."),
    Key("pattern", Text, "A regular expression that the value must match."),
    Key("required", Message, "The value must be there, and not empty. `true`, or a message."),
    Key("union", Object(UNION), "At most one of some fields may be given."),
    Key("unique", Either(&[True, Text]), "No item may repeat: `true`, or the field to compare."),
];

pub(super) const IMMUTABLE: &[Key] = &[
    Key("diff", Flag, "Whether the message ends in a diff from the stored value."),
    Key("except", Either(&[List(&Text), Expression]), "The paths that may change."),
    Key("goType", Text, "The Go struct to take the value for."),
    Key("message", Text, "The error's text."),
    Key("reason", REASON, "The error's reason; by default `Invalid`."),
];

pub(super) const UNION: &[Key] = &[
    Key("exempt", List(&Text), "The members that may follow another."),
    Key("forbidden", Text, "The message for a further member."),
    Key("members", List(&Text), "The fields. The first that is given counts."),
    Key("reportAs", Map(&Text), "What errors call some members."),
    Key("required", Message, "`true` or a message, if one must be given."),
    Key("variable", Text, "Names a variable with the name of the first that is given."),
];

pub(super) const RULE: &[Key] = &[
    Key("fieldExpression", Expression, "Computes the field to report."),
    Key("fieldPath", Text, "The field to mark and to show, such as `.name`."),
    Key("forEach", Expression, "A list. The rule is checked for each `item`."),
    Key("goType", Text, "The Go struct to show the result of `valueExpression` as."),
    Key("message", Text, "The error's text."),
    Key("messageExpression", Expression, "Computes the error's text, or a list of texts."),
    Key("optionalOldSelf", Flag, "Whether it runs with no stored value, `oldSelf` being optional."),
    Key("reason", REASON, "The error's reason; by default `Invalid`."),
    Key("reportAs", Text, "The field to report, such as `^sibling`."),
    Key("rule", Expression, "Must be true."),
    Key("severity", SEVERITY, "With `Warning`, it only warns."),
    Key("valueExpression", Expression, "Computes the value to show."),
];

/// The name as the table has it.
pub(super) fn find(table: &[Key], name: &str) -> Option<&'static str> {
    table.iter().map(|key| key.0).find(|known| *known == name)
}
