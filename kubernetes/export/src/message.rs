//! What a check says when it fails. A stock rule has one message, and a policy has no field.

use kcel_lower::{Op, Term};
use kcel_openapi::{Rule, parse_field};
use kcel_parser::operators::{ADD, CONDITIONAL};
use kcel_status::{Cause, Path, Reason, Segment};
use kcel_value::Type;

use crate::place::{Place, Shown, Step};

#[derive(Clone)]
pub(crate) struct Wording {
    pub reason: Reason,
    /// For where there is no `message`, or it has no stock form.
    pub fallback: String,
    pub message: Option<Term>,
    /// The field below the check's place.
    pub field_path: Path,
    /// `fieldExpression` and `valueExpression`.
    pub field: Option<Term>,
    pub value: Option<Term>,
    /// For a `forEach`, the items that fail. The other terms call the first of them `item`.
    pub failing: Option<Term>,
}

impl Wording {
    pub fn of(reason: Reason, fallback: impl Into<String>) -> Self {
        let (message, field, value, failing) = Default::default();
        let fallback = fallback.into().split_whitespace().collect::<Vec<_>>().join(" ");
        Self { reason, fallback, message, field_path: Path::root(), field, value, failing }
    }

    /// The message alone, for a rule that has a field and a reason of its own.
    pub fn detail(&self) -> Option<Term> {
        self.message.as_ref().map(|message| self.for_first_item(message))
    }

    /// `field: reason: message`, with the steps of `shown` for the field. It has `*` for each index or
    /// key unless it is `computed`.
    pub fn line(
        &self,
        place: &Place<'_>,
        shown: &[Shown],
        is_warning: bool,
        computed: bool,
    ) -> Term {
        let (mut shown, mut tail) = (shown.to_vec(), Term::from(""));
        match self.field.as_ref().map(|field| (field, leading_text(field))) {
            Some((field, _)) if let Some(text) = field.as_str() => shown = relative(&shown, text),
            Some((field, Some(start))) if computed && !start.starts_with('^') => {
                let dot = if start.starts_with('[') || shown.is_empty() { "" } else { "." };
                tail = joined(&[dot.into(), field.clone()]);
            }
            _ => shown.extend(self.field_path.segments().iter().cloned().map(Shown::Fixed)),
        }
        let field = joined(&[path(place, &shown, computed), tail]);
        let is_bare = is_warning || self.reason == Reason::Invalid;
        let opening =
            Cause::new(self.reason, Path::root(), kcel_status::Shown::Nothing, "").message();
        let detail =
            self.message.clone().filter(|_| computed).unwrap_or(self.fallback.as_str().into());
        // Such an error says nothing but its value.
        let value = self.value.as_ref().filter(|_| computed && detail.as_str() == Some(""));
        let value = value.map(|value| Term::template("'%s'.format([A])", [value]));
        let opening = if is_bare && detail.as_str() != Some("") { "" } else { &opening };
        let parts = [field, opening.into(), value.unwrap_or(detail)];
        let parts = parts.into_iter().filter(|part| part.as_str() != Some(""));
        self.for_first_item(&joined(
            &parts.flat_map(|part| [": ".into(), part]).skip(1).collect::<Vec<_>>(),
        ))
    }

    fn for_first_item(&self, text: &Term) -> Term {
        match self.failing.as_ref().filter(|_| text.reads("item")) {
            Some(items) => {
                let texts =
                    Term::looping("map", vec!["item".into()], [items.clone(), text.clone()]);
                Term::template("A[0]", [&texts]).typed(Type::String)
            }
            None => text.clone(),
        }
    }
}

/// What a rule says without its `messageExpression`: its own text, and not its stock form.
pub(crate) fn fallback(rule: &Rule, reason: Reason) -> String {
    match rule.message.trim() {
        "" if reason != Reason::Invalid || rule.rule == "false" => String::new(),
        "" if rule.rule.is_empty() => "is not valid".to_owned(),
        "" => format!("failed rule: {}", rule.label()),
        message => message.to_owned(),
    }
}

pub(crate) fn joined(parts: &[Term]) -> Term {
    let parts = parts.iter().flat_map(|part| match part.parts() {
        (ADD, [left, right]) if *part.ty() == Type::String => {
            let mut inner = vec![right.clone()];
            let mut rest = left;
            while let (ADD, [left, right]) = rest.parts() {
                inner.push(right.clone());
                rest = left;
            }
            inner.into_iter().chain([rest.clone()]).rev().collect()
        }
        _ => vec![part.clone()],
    });
    let parts = parts.filter(|part| part.as_str() != Some(""));
    let whole = parts.reduce(|all, part| Term::call(ADD, [all, part]).typed(Type::String));
    whole.map_or("".into(), |whole| whole.simplified())
}

/// The constant that a string starts with.
fn leading_text(text: &Term) -> Option<&str> {
    match text.parts() {
        (ADD | "format", [first, _]) => leading_text(first),
        _ => text.as_str().filter(|text| !text.is_empty() && !text.starts_with('%')),
    }
}

/// The field at `text` from `start`. Each leading `^` goes up a step.
pub(crate) fn relative(start: &[Shown], text: &str) -> Vec<Shown> {
    let rest = text.trim_start_matches('^');
    let kept = &start[..start.len().saturating_sub(text.len() - rest.len())];
    kept.iter()
        .cloned()
        .chain(parse_field(rest).segments().iter().cloned().map(Shown::Fixed))
        .collect()
}

/// The steps below a depth, by their real names.
pub(crate) fn steps_below(place: &Place<'_>, depth: usize) -> Vec<Shown> {
    let levels = place.levels.iter().enumerate().skip(depth + 1);
    let shown = levels.map(|(depth, level)| match &level.step {
        Step::Field(name) => Shown::Fixed(Segment::Field(name.clone())),
        Step::Key(name) => Shown::Fixed(Segment::Key(name.clone())),
        _ => Shown::Each(depth),
    });
    shown.collect()
}

pub(crate) fn real_path(place: &Place<'_>) -> Term {
    path(place, &steps_below(place, 0), true)
}

fn path(place: &Place<'_>, shown: &[Shown], computed: bool) -> Term {
    let steps = shown.iter().enumerate().map(|(position, step)| match step {
        Shown::Fixed(Segment::Field(name)) if position == 0 => name.as_str().into(),
        Shown::Fixed(Segment::Field(name)) => format!(".{name}").as_str().into(),
        Shown::Fixed(Segment::Key(key)) => format!("[{key}]").as_str().into(),
        Shown::Fixed(Segment::Index(index)) => format!("[{index}]").as_str().into(),
        Shown::Each(_) if !computed => "[*]".into(),
        Shown::Each(depth) => joined(&["[".into(), key_text(place, *depth), "]".into()]),
    });
    joined(&steps.collect::<Vec<_>>())
}

pub(crate) fn key_text(place: &Place<'_>, depth: usize) -> Term {
    let key = place.key(depth);
    if *key.ty() == Type::Int { Term::call("string", [key]) } else { key }
}

/// The first of a `messageExpression`'s messages.
pub(crate) fn first(messages: &Term) -> Term {
    match (messages.op(), messages.parts()) {
        (Op::List, (_, [only])) | (_, ("optional.of", [only])) => return first(only),
        (Op::List, (_, [])) | (_, ("optional.none", _)) => return "".into(),
        (_, (CONDITIONAL, [test, then, otherwise])) => {
            return test.choose(&first(then), &first(otherwise));
        }
        _ => {}
    }
    let form = match messages.ty() {
        Type::Optional(inner) if **inner == Type::String => "A.orValue('')",
        Type::Optional(_) => "A.orValue([''])[0]",
        Type::List(_) => "A[0]",
        _ => "A",
    };
    Term::template(form, [messages]).typed(Type::String)
}

/// Whether it gives no message. Where it would fail, this may be false instead, which denies as well.
pub(crate) fn are_blank(messages: &Term) -> Term {
    let each = |variables: &[String], list: &Term, test: Term| match test.as_bool() {
        Some(false) => Term::template("size(A) == 0", [list]),
        _ => Term::looping("all", variables.to_vec(), [list.clone(), test]),
    };
    let test = match (messages.op(), messages.parts(), messages.ty()) {
        _ if let Some(text) = messages.as_str() => text.trim().is_empty().into(),
        (Op::Named(_), (_, [inner]), _) | (_, ("optional.of", [inner]), _) => are_blank(inner),
        (_, ("optional.none", _), _) => true.into(),
        (_, (CONDITIONAL, [test, then, otherwise]), _) => {
            test.choose(&are_blank(then), &are_blank(otherwise))
        }
        (Op::List, (_, parts), _) | (_, (ADD, parts), _)
            if parts.iter().all(|it| *it.op() != Op::Optional) =>
        {
            Term::all_of(&parts.iter().map(are_blank).collect::<Vec<_>>())
        }
        (_, ("format", [template, _]), _)
            if leading_text(template).is_some_and(|it| !it.trim().is_empty()) =>
        {
            false.into()
        }
        (_, ("validate", _), _) => Term::template("!A.hasValue()", [messages]),
        (Op::Macro(_, names), ("optMap", [optional, body]), _) => {
            let held = Term::template("A.value()", [optional]);
            Term::template("!A.hasValue()", [optional])
                .or(&are_blank(body).substitute(&[(&names[0], held)]))
        }
        (Op::Macro(_, names), ("map" | "transformList", [list, body]), _) => {
            each(names, list, are_blank(body))
        }
        (Op::Macro(_, names), ("map" | "transformList", [list, test, body]), _) => {
            each(names, list, test.choose(&are_blank(body), &true.into()))
        }
        (_, _, Type::Optional(inner)) => {
            let held = Term::template("A.value()", [messages]).typed(Type::clone(inner));
            Term::template("!A.hasValue()", [messages]).or(&are_blank(&held))
        }
        (_, _, Type::List(_)) => Term::template("A.all(text, text.trim() == '')", [messages]),
        _ => Term::template("A.trim() == ''", [messages]),
    };
    test.typed(Type::Bool)
}
