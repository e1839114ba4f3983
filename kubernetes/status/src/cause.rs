//! One reason for a refusal, and the server's wording of it.

use std::fmt;
use std::sync::Arc;

use kcel_libs::Trace;
use kcel_libs::go::{Float, Quoted};
use serde_json::Value as Json;

use crate::path::Path;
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
    Internal,
    /// The body could not be decoded.
    BadRequest,
    /// The server has no such resource, version or subresource.
    NoSuchResource,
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
            Self::Internal => "InternalError",
            Self::BadRequest => "BadRequest",
            Self::NoSuchResource => "NotFound",
        }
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
            Self::Internal => ("Internal error", false),
            Self::BadRequest | Self::NoSuchResource => return None,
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
    pub reason: Reason,
    /// The server's text for the field, which is not always a path in the document.
    pub field: String,
    pub value: Shown,
    pub detail: String,
    /// Where to mark the source. For a missing field, the path that it would have.
    pub path: Path,
    /// Further places to mark: one error names every unknown field.
    pub also: Vec<Path>,
    pub rule: Option<RuleSite>,
    /// For a value that had to stay as it was stored: the first place in it that did not.
    pub difference: Option<Path>,
}

impl Cause {
    pub fn new(
        reason: Reason,
        path: Path,
        value: impl Into<Shown>,
        detail: impl Into<String>,
    ) -> Self {
        let (field, value, detail) = (path.to_string(), value.into(), detail.into());
        Self { reason, field, value, detail, path, also: Vec::new(), rule: None, difference: None }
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
        Self::new(Reason::TooLong, path, Shown::Nothing, detail)
    }

    pub fn too_many(path: Path, count: usize, limit: i64) -> Self {
        let detail = match limit {
            ..=-1 => "has too many items".to_owned(),
            1 => "must have at most 1 item".to_owned(),
            _ => format!("must have at most {limit} items"),
        };
        Self::new(Reason::TooMany, path, count, detail)
    }

    /// The one error of a request that was refused before validation.
    pub fn bad_request(path: Path, message: impl Into<String>) -> Self {
        Self::new(Reason::BadRequest, path, Shown::Nothing, message).with_field("")
    }

    /// The same cause, where the server's text for the field is not the path's.
    pub fn with_field(self, field: impl Into<String>) -> Self {
        Self { field: field.into(), ..self }
    }

    /// The server's message, without the field.
    pub fn message(&self) -> String {
        let Some((opening, shows_value)) = self.reason.opening() else {
            return self.detail.clone();
        };
        let value = match &self.value {
            _ if !shows_value => None,
            Shown::Nothing => None,
            Shown::Verbatim(text) => Some(text.clone()),
            Shown::Json(Json::String(text)) => Some(Quoted(text).to_string()),
            Shown::Json(number) if number.is_f64() => {
                number.as_f64().map(|number| Float(number).to_string())
            }
            Shown::Json(other) => Some(marshal(other)),
        };
        let detail = Some(self.detail.as_str()).filter(|detail| !detail.is_empty());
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
