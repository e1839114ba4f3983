//! What became of a case, and how two answers differ.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Estimate {
    pub min: u64,
    pub max: u64,
}

/// As the Go oracle writes it.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Answer {
    pub value: Value,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub error: Option<String>,
    pub cost: Option<u64>,
    pub compile_error: Option<String>,
    pub static_type: Option<String>,
    pub estimate: Option<Estimate>,
    /// Go crashed, and so has no answer to agree with.
    pub panic: Option<String>,
}

impl Answer {
    pub fn outcome(&self) -> &'static str {
        match self {
            Self { panic: Some(_), .. } => "panics",
            _ if self.is_accident() => "accidents",
            Self { compile_error: Some(_), .. } => "compile errors",
            Self { error: Some(_), .. } => "errors",
            _ => "values",
        }
    }

    /// What Go does and kcel does not copy; docs/compatibility.md lists these.
    fn is_accident(&self) -> bool {
        let error = self.error.as_deref().unwrap_or_default();
        let index_type = error.strip_prefix("invalid qualifier type: ").unwrap_or_default();
        let shows_an_address = error.split('{').skip(1).any(|fields| fields.contains(" 0x"));
        let meter_underflowed = self.cost == Some(u64::MAX);
        meter_underflowed
            || shows_an_address
            || index_type == "<nil>"
            || index_type.ends_with("interface {}")
    }

    /// Each part by name, the most telling first. As text, `1` is not `1.0` nor `0.0` `-0.0`.
    fn parts(&self) -> [(&'static str, String); 7] {
        let syntax_error = |text: &&str| text.contains("Syntax error");
        // The wording of a syntax error is ours to choose.
        let compile_error = self.compile_error.as_deref();
        let compile_error =
            compile_error.filter(syntax_error).map(|_| "Syntax error").or(compile_error);
        [
            ("compile_error", format!("{compile_error:?}")),
            ("error", format!("{:?}", self.error)),
            ("value", self.value.to_string()),
            ("type", format!("{:?}", self.type_name)),
            ("cost", format!("{:?}", self.cost)),
            (
                "static_type",
                format!("{:?}", self.static_type.as_ref().filter(|_| compile_error.is_none())),
            ),
            ("estimate", format!("{:?}", self.estimate)),
        ]
    }

    /// The first part in which `other` differs from this reference.
    pub fn difference(&self, other: &Self) -> Option<Difference> {
        if self.panic.is_some() || self.is_accident() {
            return None;
        }
        let mut pairs = self.parts().into_iter().zip(other.parts());
        let ((part, expected), (_, actual)) =
            pairs.find(|(expected, actual)| expected != actual)?;
        Some(Difference { part, expected, actual })
    }
}

#[derive(Debug, PartialEq)]
pub struct Difference {
    pub part: &'static str,
    pub expected: String,
    pub actual: String,
}
