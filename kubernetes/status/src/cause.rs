//! One reason for a refusal, and the server's wording of it.

use std::fmt;
use std::sync::Arc;

use kcel_libs::Trace;
use kcel_libs::go::{Float, Quoted};
use serde_json::Value as Json;

use crate::finding::Finding;
use crate::path::Path;
use crate::verdict::Status;
use crate::wording::marshal;

/// The `reason` of a cause. The last ones stand for a Status that has no causes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    Invalid,
    TypeInvalid,
    Required,
    Forbidden,
    Duplicate,
    NotSupported,
    NotFound,
    TooLong,
    TooMany,
    TooShort,
    TooFew,
    Internal,
    /// The body could not be decoded.
    BadRequest,
    /// The server has no such resource, version or subresource.
    NoSuchResource,
    /// A policy denies the request, with this status.
    Denied(&'static Status),
    /// One of the server's own admission plugins does.
    NotAdmitted,
    Conflict,
    Timeout,
    TooLarge,
}

/// What an error or a warning is about. Code asks this, and never reads a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Its reason says all that is known.
    #[default]
    Other,
    UnknownField,
    DuplicateField,
    /// A value is not of the type that its schema or its Go struct wants.
    WrongType,
    /// The same, where the wanted type is known to be a string.
    NotAString,
    /// More bytes than this limit, in the server's own words.
    TooLong(i64),
    /// More items than this limit, in the server's own words.
    TooMany(i64),
    /// Fewer characters than a `minLength`.
    TooShort(i64),
    /// Fewer items or properties than a `minItems` or `minProperties`.
    TooFew(i64),
    /// A rule or a policy's validation does not hold.
    Violation,
    /// An expression ended in an error.
    Evaluation,
    /// An expression read a field or a key that is not there.
    NoSuchKey,
    /// A rule does not compile.
    Compilation,
    /// Other errors kept a CRD's rules from running.
    RulesSkipped,
    /// A policy or its binding lacks something, such as its parameters.
    Misconfiguration,
    /// A limit on cost, work, memory or time was met.
    Limit,
    /// The list of errors ends here, at its limit.
    Truncated,
}

/// What people are told of a cause.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Wording {
    /// The server's message, shortened.
    #[default]
    Server,
    Own(Box<Finding>),
    /// Nothing, since it only repeats another cause.
    Repeat,
}

impl Reason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Invalid => "FieldValueInvalid",
            Self::TypeInvalid => "FieldValueTypeInvalid",
            Self::Required => "FieldValueRequired",
            Self::Forbidden => "FieldValueForbidden",
            Self::Duplicate => "FieldValueDuplicate",
            Self::NotSupported => "FieldValueNotSupported",
            Self::NotFound => "FieldValueNotFound",
            Self::TooLong => "FieldValueTooLong",
            Self::TooMany => "FieldValueTooMany",
            Self::TooShort => "FieldValueTooShort",
            Self::TooFew => "FieldValueTooFew",
            Self::Internal => "InternalError",
            Self::BadRequest => "BadRequest",
            Self::NoSuchResource => "NotFound",
            Self::Denied(_) => "",
            Self::NotAdmitted => "Forbidden",
            Self::Conflict => "Conflict",
            Self::Timeout => "Timeout",
            Self::TooLarge => "RequestEntityTooLarge",
        }
    }

    /// That of a refusal whose first cause has this reason.
    pub fn status(self) -> Status {
        let code = match self {
            Self::Denied(status) => return *status,
            Self::BadRequest => 400,
            Self::NotAdmitted => 403,
            Self::NoSuchResource => 404,
            Self::Conflict => 409,
            Self::TooLarge => 413,
            Self::Timeout => 504,
            _ => return Status { code: 422, reason: "Invalid" },
        };
        Status { code, reason: self.as_str() }
    }

    /// The reason that a rule names. Stock Kubernetes has only the first four.
    pub fn of_rule(name: &str, extensions: bool) -> Option<Self> {
        Some(match name {
            "FieldValueInvalid" => Self::Invalid,
            "FieldValueRequired" => Self::Required,
            "FieldValueForbidden" => Self::Forbidden,
            "FieldValueDuplicate" => Self::Duplicate,
            _ if !extensions => return None,
            "FieldValueNotSupported" | "FieldValueUnsupported" => Self::NotSupported,
            "FieldValueNotFound" => Self::NotFound,
            "FieldValueTooLong" => Self::TooLong,
            "FieldValueTooMany" => Self::TooMany,
            "FieldValueTypeInvalid" => Self::TypeInvalid,
            "FieldValueInternal" => Self::Internal,
            "FieldValueBadRequest" => Self::BadRequest,
            _ => return None,
        })
    }

    /// Whether such an error keeps a custom resource's rules from running (`hasBlockingErr`).
    pub fn blocks_rules(self) -> bool {
        use Reason::{NotSupported, Required, TooLong, TooMany, TypeInvalid};
        matches!(self, NotSupported | Required | TooLong | TooMany | TypeInvalid)
    }

    /// The words that open the message, and whether the value follows them.
    fn opening(self) -> Option<(&'static str, bool)> {
        Some(match self {
            Self::Invalid | Self::TypeInvalid => ("Invalid value", true),
            Self::Required => ("Required value", false),
            Self::Forbidden => ("Forbidden", false),
            Self::Duplicate => ("Duplicate value", true),
            Self::NotSupported => ("Unsupported value", true),
            Self::NotFound => ("Not found", true),
            Self::TooLong => ("Too long", false),
            Self::TooMany => ("Too many", true),
            Self::TooShort => ("Too short", false),
            Self::TooFew => ("Too few", true),
            Self::Internal => ("Internal error", false),
            Self::BadRequest
            | Self::NoSuchResource
            | Self::Denied(_)
            | Self::NotAdmitted
            | Self::Timeout
            | Self::Conflict
            | Self::TooLarge => return None,
        })
    }
}

/// The value that a message shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Shown {
    Nothing,
    Json(Json),
    /// Already written, for a Go struct whose fields keep their declared order.
    Verbatim(String),
}

impl<T: Into<Json>> From<T> for Shown {
    fn from(value: T) -> Self {
        Self::Json(value.into())
    }
}

/// A check as its author wrote it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleInfo {
    /// The expression that decides it, or a keyword with its value.
    pub text: String,
    pub for_each: String,
    pub message: String,
    /// The caller's number for its document, and the place of `text` there.
    pub source: usize,
    pub location: Path,
}

/// A rule, and the place in the object that was its `self`.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleSite {
    pub rule: Arc<RuleInfo>,
    pub at: Path,
    /// What decided it, if the request [asked](crate::Request::want_traces).
    pub trace: Option<Arc<Trace>>,
    /// The message that the rule's author gave, unless the rule ended in an error.
    pub authored: Option<Arc<str>>,
}

/// An entry of a Status' `details.causes`.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub kind: Kind,
    pub reason: Reason,
    /// The server's text for the field, which is not always a path in the document.
    pub field: String,
    pub value: Shown,
    pub detail: String,
    /// How many bytes at the start of `detail` only name the place again.
    pub preamble: usize,
    /// Where to mark the source. For a missing field, the path that it would have.
    pub path: Path,
    pub rule: Option<RuleSite>,
    /// For a value that had to stay as it was stored: the first place in it that did not.
    pub difference: Option<Path>,
    pub wording: Wording,
}

impl Cause {
    pub fn new(
        reason: Reason,
        path: Path,
        value: impl Into<Shown>,
        detail: impl Into<String>,
    ) -> Self {
        let (field, value, detail) = (path.text(), value.into(), detail.into());
        Self {
            kind: Kind::Other,
            reason,
            field,
            value,
            detail,
            preamble: 0,
            path,
            rule: None,
            difference: None,
            wording: Wording::Server,
        }
    }

    pub fn invalid(path: Path, value: impl Into<Shown>, detail: impl Into<String>) -> Self {
        Self::new(Reason::Invalid, path, value, detail)
    }

    pub fn required(path: Path, detail: impl Into<String>) -> Self {
        Self::new(Reason::Required, path, Shown::Nothing, detail)
    }

    pub fn forbidden(path: Path, detail: impl Into<String>) -> Self {
        Self::new(Reason::Forbidden, path, Shown::Nothing, detail)
    }

    pub fn duplicate(path: Path, value: impl Into<Shown>) -> Self {
        Self::new(Reason::Duplicate, path, value, "")
    }

    pub fn not_supported(
        path: Path,
        value: impl Into<Shown>,
        supported: &[impl AsRef<str>],
    ) -> Self {
        let quoted: Vec<String> =
            supported.iter().map(|one| Quoted(one.as_ref()).to_string()).collect();
        let detail = match quoted.is_empty() {
            true => String::new(),
            false => format!("supported values: {}", quoted.join(", ")),
        };
        Self::new(Reason::NotSupported, path, value, detail)
    }

    pub fn too_long(path: Path, limit: i64) -> Self {
        let detail = match limit {
            ..=-1 => "value is too long".to_owned(),
            1 => "may not be more than 1 byte".to_owned(),
            _ => format!("may not be more than {limit} bytes"),
        };
        Self::new(Reason::TooLong, path, Shown::Nothing, detail).of_kind(Kind::TooLong(limit))
    }

    pub fn too_many(path: Path, count: usize, limit: i64) -> Self {
        let detail = match limit {
            ..=-1 => "has too many items".to_owned(),
            1 => "must have at most 1 item".to_owned(),
            _ => format!("must have at most {limit} items"),
        };
        Self::new(Reason::TooMany, path, count, detail).of_kind(Kind::TooMany(limit))
    }

    /// The one error of a Status that has a message and no causes.
    pub fn of_request(reason: Reason, path: Path, message: impl Into<String>) -> Self {
        Self::new(reason, path, Shown::Nothing, message).with_field("")
    }

    pub fn bad_request(path: Path, message: impl Into<String>) -> Self {
        Self::of_request(Reason::BadRequest, path, message)
    }

    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// The same cause, of which people are told in other words than the server's.
    pub fn worded(self, finding: Finding) -> Self {
        Self { wording: Wording::Own(Box::new(finding)), ..self }
    }

    /// The same cause, where the server's text for the field is not the path's.
    pub fn with_field(self, field: impl Into<String>) -> Self {
        Self { field: field.into(), ..self }
    }

    /// The server's message, without the field.
    pub fn message(&self) -> String {
        self.compose(&self.value, &self.detail)
    }

    /// The message without its preamble, and without a value that is a dump or is long: people see
    /// that marked in the source.
    pub fn short_message(&self) -> String {
        const LONGEST_VALUE: usize = 120;
        let (detail, value) = (self.short_detail(), &self.value);
        let message = (!matches!(value, Shown::Verbatim(_))).then(|| self.compose(value, detail));
        let message = message.filter(|text| text.len() <= detail.len() + LONGEST_VALUE);
        message.unwrap_or_else(|| self.compose(&Shown::Nothing, detail))
    }

    pub fn short_detail(&self) -> &str {
        self.detail.get(self.preamble..).unwrap_or(&self.detail)
    }

    fn compose(&self, value: &Shown, detail: &str) -> String {
        let Some((opening, shows_value)) = self.reason.opening() else {
            return detail.to_owned();
        };
        let value = match value {
            _ if !shows_value => None,
            Shown::Nothing => None,
            Shown::Verbatim(text) => Some(text.clone()),
            Shown::Json(Json::String(text)) => Some(Quoted(text).to_string()),
            Shown::Json(number) if number.is_f64() => {
                number.as_f64().map(|number| Float(number).to_string())
            }
            Shown::Json(other) => Some(marshal(other)),
        };
        let detail = Some(detail).filter(|detail| !detail.is_empty());
        let parts: Vec<&str> =
            [Some(opening), value.as_deref(), detail].into_iter().flatten().collect();
        parts.join(": ")
    }
}

/// `field: message`, as in a Status' message and in a warning.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field.as_str() {
            "" => f.write_str(&self.message()),
            field => write!(f, "{field}: {}", self.message()),
        }
    }
}
