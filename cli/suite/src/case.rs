//! One case: the request that it makes, and the answer that it expects.

use std::path::Path;

use kcel::{Diagnostic, Document, Request, Scratch, Secrets, Validator, Verdict};
use kcel_input::project::Project;
use kcel_input::rules;
use kcel_input::written::{decode, parse};
use kcel_report::failure::{Failure, error};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::expectation::Expectation;
use crate::suite::{self, Suite};

pub struct Case {
    /// The object's `apiVersion` and `kind`.
    of_type: [String; 2],
    object: String,
    old: Option<String>,
    request: WrittenRequest,
    pub expectation: Option<Expectation>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a case, with `name`, `object` and `expect`")]
#[schemars(rename = "Case")]
pub(crate) struct Written {
    /// What reports call the case.
    #[serde(rename = "name")]
    _name: String,
    /// An object, or the name of a file that holds one.
    #[schemars(extend("type" = ["object", "string", "null"]))]
    object: Option<Json>,
    /// The stored object, in the same way. It makes the request an update.
    #[schemars(extend("type" = ["object", "string", "null"]))]
    old: Option<Json>,
    /// A merge patch or a JSON Patch for `object`, or else for a copy of `old`.
    #[schemars(extend("type" = ["object", "array", "null"]))]
    patch: Option<Json>,
    /// Who asks, and for what.
    #[serde(default)]
    request: WrittenRequest,
    /// `allowed`, `denied`, or all the errors and warnings and what is stored.
    #[schemars(with = "Option<Expectation>")]
    expect: Option<Json>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a request, such as `{user: jo}`")]
#[schemars(rename = "Request")]
struct WrittenRequest {
    /// By default an update if there is `old`, and otherwise a create.
    operation: Option<Operation>,
    /// The subresource that the write goes through.
    subresource: Option<Subresource>,
    /// That of an object which names none.
    namespace: Option<String>,
    /// By default `admin`, who is in `system:masters`.
    user: Option<String>,
    /// The user's groups.
    groups: Option<Vec<String>>,
    /// Whether the defaults of rule sets are written first.
    #[serde(default)]
    mutate: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "UPPERCASE")]
enum Operation {
    Create,
    Update,
    Delete,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Subresource {
    Status,
    Scale,
    EphemeralContainers,
}

impl Case {
    /// `opens` is told of each file that the case names.
    pub fn read(
        suite: &Suite,
        index: usize,
        mut opens: impl FnMut(&Path),
    ) -> Result<Self, Diagnostic> {
        let (document, field) = (&suite.document, format!("cases[{index}]"));
        let wrong =
            |key: &str, message: &str| error(message).at(document.locate(&format!("{field}{key}")));
        let Written { object, old, patch, request, expect, .. } =
            decode(&suite.cases[index], document, &field)?;
        let mut resolve = |key: &str, given: Option<Json>| match given {
            None | Some(Json::Object(_)) => Ok(given),
            Some(Json::String(path)) => {
                let path = suite::beside(document, Path::new(&path));
                opens(&path);
                only_object(&path)
                    .map(Some)
                    .map_err(|cause| cause.at(document.locate(&format!("{field}{key}"))))
            }
            Some(_) => Err(wrong(key, "expected an object, or the name of a file that holds one")),
        };
        let (object, old) = (resolve(".object", object)?, resolve(".old", old)?);
        let object = object.or_else(|| old.clone().filter(|_| patch.is_some()));
        let mut object = object
            .ok_or_else(|| wrong(".name", "a case needs `object`, or else `old` and `patch`"))?;
        match patch {
            None => {}
            Some(changes @ Json::Object(_)) => json_patch::merge(&mut object, &changes),
            Some(operations @ Json::Array(_)) => {
                let operations: Vec<_> = decode(&operations, document, &format!("{field}.patch"))?;
                json_patch::patch(&mut object, &operations).map_err(|why| {
                    let message = format!("cannot apply this to {}: {}", why.path, why.kind);
                    wrong(&format!(".patch[{}]", why.operation), &message)
                })?;
            }
            Some(_) => {
                return Err(wrong(".patch", "expected a merge patch, or the list of a JSON Patch"));
            }
        }

        let is_update = request.operation.map_or(old.is_some(), |given| given == Operation::Update);
        match (is_update, old.is_some(), request.subresource) {
            (true, false, _) => return Err(wrong(".request.operation", "an UPDATE needs `old`")),
            (false, true, _) => return Err(wrong(".old", "only an UPDATE has `old`")),
            (false, _, Some(_)) => {
                return Err(wrong(".request.subresource", "a write to a subresource needs `old`"));
            }
            _ => {}
        }
        let expectation =
            expect.map(|json| Expectation::read(&json, document, &format!("{field}.expect")));
        let of_type =
            ["apiVersion", "kind"].map(|key| object[key].as_str().unwrap_or_default().to_owned());
        let (object, old) = (object.to_string(), old.map(|old| old.to_string()));
        Ok(Self { of_type, object, old, request, expectation: expectation.transpose()? })
    }

    pub fn kind(&self) -> &str {
        &self.of_type[1]
    }

    pub fn is_skipped(&self, project: &Project) -> bool {
        project.skips(&self.of_type[0], self.kind())
    }

    /// Those of its objects as they are written, expected and stored, and of the loaded Secrets.
    pub fn secrets(&self, validator: &Validator, verdict: &Verdict) -> Secrets {
        let expected = self.expectation.as_ref().and_then(Expectation::object).map(|object| {
            let [api_version, kind] = &self.of_type;
            let mut typed = object.clone();
            json_patch::merge(&mut typed, &json!({"apiVersion": api_version, "kind": kind}));
            typed.to_string()
        });
        let written = [&self.object].into_iter().chain(&self.old).chain(&expected);
        validator.secrets(written.map(String::as_str).chain(verdict.stored()))
    }

    pub fn judge(&self, validator: &Validator) -> Verdict {
        let WrittenRequest { operation, subresource, namespace, user, groups, mutate } =
            &self.request;
        let mut request =
            Request::new().explain(true).record_runs(true).keep_stored(true).mutate(*mutate);
        if let Some(old) = &self.old {
            request = request.old(old);
        }
        if *operation == Some(Operation::Delete) {
            request = request.operation(kcel::Operation::Delete);
        }
        request = request.subresource(match subresource {
            None => "",
            Some(Subresource::Status) => "status",
            Some(Subresource::Scale) => "scale",
            Some(Subresource::EphemeralContainers) => "ephemeralcontainers",
        });
        if let Some(namespace) = namespace {
            request = request.namespace(namespace);
        }
        if user.is_some() || groups.is_some() {
            request = request
                .user(user.as_deref().unwrap_or("admin"), groups.as_deref().unwrap_or_default());
        }
        validator.validate_with(&mut Scratch::new(), &self.object, &request)
    }
}

fn only_object(path: &Path) -> Result<Json, Diagnostic> {
    let unusable = |why: &str| error(format!("{} {why}", path.display()));
    if path.is_dir() {
        return Err(unusable("is not a file"));
    }
    let documents: Vec<Document> = match rules::read_all(&[path.to_owned()]) {
        Ok(documents) => documents,
        Err(Failure::Problems(mut problems)) if !problems.is_empty() => {
            return Err(problems.remove(0));
        }
        Err(_) => return Err(unusable("cannot be read")),
    };
    match &documents[..] {
        [only] => parse(only),
        others => Err(unusable(&format!("holds {} objects, and a case takes one", others.len()))),
    }
}
