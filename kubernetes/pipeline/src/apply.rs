//! What server-side apply refuses before the object starts on the way of any other write.

use kcel_document::json::{self, Header};
use kcel_document::secret::is_secret_kind;
use kcel_openapi::edit::field_at;
use kcel_patch::merge::{Fault, Merger, Tolerance, describe};
use kcel_status::{Cause, Finding, Kind, Mark, Path, Reason, Status};
use kcel_value::Arena;

use crate::load::Role;
use crate::request::Request;
use crate::validator::Validator;

/// The server has no status of its own for an object that does not fit its schema.
const UNTYPED: Status = Status { code: 500, reason: "" };

impl Validator {
    /// `None` too for what cannot be read or has no schema, which the usual way reports.
    #[cold]
    pub(crate) fn refusal_to_apply(
        &self,
        json: &str,
        request: &Request<'_>,
        arena: &Arena,
    ) -> Option<(Cause, &kcel_rules::Validator)> {
        let header = Header::of_object(json).ok()?;
        let kind = self.find(&header, request).ok()?;
        let object = json::parse(arena.str(json), arena).ok()?;
        let in_metadata = |name| field_at(object, &["metadata", name]);
        let refuse = |reason, field, message: String, help| {
            let path = Path::of(&["metadata", field]);
            let finding = Finding::at(path.clone(), &message).with_help(help);
            Some((Cause::of_request(reason, path, message).worded(finding), kind))
        };

        let name = in_metadata("name");
        if name.is_absent() || name.is_null() || name.as_str() == Some("") {
            let help = "server-side apply cannot use `generateName`";
            return refuse(Reason::BadRequest, "name", "name must be provided".to_owned(), help);
        }
        if in_metadata("managedFields").as_items().is_some() {
            let message = "metadata.managedFields must be nil".to_owned();
            return refuse(
                Reason::BadRequest,
                "managedFields",
                message,
                "remove it: the server keeps it",
            );
        }
        // The schema of a CRD knows nothing of the additions.
        let unknown_fields = self.extensions && Role::holding_rules(&header).is_some();
        let tolerance = Tolerance { unknown_fields, ..Tolerance::default() };
        let mut faults = Merger::new(kind.version().schema.as_ref()).faults(object, tolerance);
        // Go prints the value with no quotes, by which it could be found later.
        for fault in faults
            .iter_mut()
            .filter(|one| one.kind == Kind::WrongType && is_secret_kind(&header.kind))
        {
            fault.text = format!("{}, got <hidden>", without_value(fault));
        }
        if !faults.is_empty() {
            return Some((untyped(&header, &faults), kind));
        }
        let uid =
            in_metadata("uid").as_str().filter(|uid| !uid.is_empty() && request.old.is_none())?;
        let definition = kind.definition();
        let resource = [&*definition.plural, &definition.group].join(".");
        let message = format!(
            "Operation cannot be fulfilled on {} {:?}: uid mismatch: the provided object specified \
             uid {uid}, and no existing object was found",
            resource.trim_end_matches('.'),
            header.name
        );
        refuse(Reason::Conflict, "uid", message, "remove it: the server gives a new object its uid")
    }
}

fn untyped(header: &Header<'_>, faults: &[Fault]) -> Cause {
    let ((group, version), Header { namespace, name, kind, .. }) = (header.group_version(), header);
    let message = format!(
        "failed to create typed patch object ({namespace}/{name}; {group}/{version}, Kind={kind}): {}",
        describe(faults)
    );
    let mark = |fault: &Fault| match fault.kind {
        Kind::UnknownField => Mark::Key(fault.path.clone()),
        _ => Mark::Value(fault.path.clone()),
    };
    let first = &faults[0];
    let finding = Finding {
        text: format!("server-side apply refuses {}", without_value(first)),
        marks: faults.iter().map(mark).collect(),
        notes: faults[1..].iter().map(|fault| format!("also {}", without_value(fault))).collect(),
        ..Finding::default()
    };
    Cause::of_request(Reason::Denied(&UNTYPED), first.path.clone(), message)
        .of_kind(first.kind)
        .worded(finding)
}

fn without_value(fault: &Fault) -> &str {
    let before = fault.text.split_once(", got ").filter(|_| fault.kind == Kind::WrongType);
    before.map_or(&fault.text, |(before, _)| before)
}
