//! The errors of a rule that does not hold: their messages, field and value.

use kcel_libs::go::Quoted;
use kcel_openapi::Rule;
use kcel_openapi::difference::Comparison;
use kcel_runtime::FailureKind;
use kcel_status::{
    BoundedList, Cause, Kind, Path, Reason, RuleOutcome, RuleSite, Segment, Shown, shown,
};
use kcel_value::{Value, escape};

use super::rules::OUT_OF_BUDGET;
use super::showing::show;
use super::{Cursor, Inputs, Run, Stop, relative};
use crate::compile::Expression;
use crate::plan::PlannedRule;

const MAX_MESSAGE_BYTES: usize = 5 << 10;

/// Why no further rule will run.
struct Spent(String);

impl<'a> Run<'_, 'a> {
    pub(super) fn failed(
        &mut self,
        rule: &'a PlannedRule,
        cursor: &Cursor<'_, 'a>,
        inputs: &Inputs<'_, 'a>,
    ) -> Result<RuleOutcome, Stop> {
        let (compiled, written) = (&*rule.compiled, &*rule.written);
        let mut inputs = *inputs;
        if rule.optional_old_self && !written.extensions {
            // The server gives a `messageExpression` the bare value, whatever its declared type.
            inputs.old = inputs.old.as_optional().flatten().unwrap_or(Value::ABSENT);
        }
        if !rule.beside_transition && !written.extensions {
            inputs.old = Value::ABSENT;
        }

        let mut details = Vec::new();
        let message = if compiled.rule.is_some() {
            &rule.worded(self.planner).message
        } else {
            &compiled.message
        };
        match self.evaluate_wording(message, "messageExpression", &inputs) {
            Err(spent) => return Err(self.give_up(rule, cursor, spent)),
            Ok(Some(result)) => details.extend(messages(result, !self.settings.native)),
            Ok(None) if compiled.rule.is_none() && compiled.message.is_some() => {
                return self.evaluation_error(rule, cursor);
            }
            Ok(None) => {}
        }
        // Without a `rule`, the messages are the test.
        if compiled.rule.is_none() && compiled.message.is_some() && details.is_empty() {
            return Ok(RuleOutcome::Passed);
        }
        if !written.extensions {
            details.retain(|detail| detail.len() <= MAX_MESSAGE_BYTES && !detail.contains('\n'));
        }
        let fallback;
        if details.is_empty() {
            fallback = self.fallback(rule, written);
            details.push(&fallback);
        }
        let cause =
            self.cause(rule, cursor, &inputs).map_err(|spent| self.give_up(rule, cursor, spent))?;
        for (cause, detail) in std::iter::repeat_n(cause, details.len()).zip(details) {
            // `field.Duplicate` takes no message, though Kubernetes' own code may add one.
            let is_bare = rule.reason == Reason::Duplicate && !self.settings.as_go;
            let detail = if is_bare { "" } else { detail };
            if !self.afford_error(written, detail) {
                return Err(self.give_up(
                    rule,
                    cursor,
                    Spent(format!("validation {OUT_OF_BUDGET}")),
                ));
            }
            let mut cause = Cause { detail: detail.to_owned(), ..cause };
            cause.rule.iter_mut().for_each(|site| site.authored = Some(detail.into()));
            self.add(rule, cursor, cause);
            if self.verdict.causes.is_full() {
                return Err(Stop);
            }
        }
        Ok(RuleOutcome::Failed)
    }

    /// `None` if there is no such expression, or if it ends in an error.
    fn evaluate_wording(
        &mut self,
        expression: &'a Option<Expression>,
        keyword: &str,
        inputs: &Inputs<'_, 'a>,
    ) -> Result<Option<Value<'a>>, Spent> {
        let Some(expression) = expression else { return Ok(None) };
        let result = self.evaluate(expression, inputs);
        if !self.afford() {
            return Err(Spent(format!("{keyword} evaluation {OUT_OF_BUDGET}")));
        }
        if result.is_err() && self.cx.failure().kind != FailureKind::Error {
            let source = Quoted(&expression.checked.ast().source);
            return Err(Spent(format!(
                "no further validation rules will be run due to call cost exceeds limit for {keyword}: {source}"
            )));
        }
        Ok(result.ok())
    }

    fn fallback(&self, rule: &PlannedRule, written: &Rule) -> String {
        let is_added =
            written.reason.as_ref().is_some_and(|name| Reason::of_rule(name, false).is_none());
        let speaks_for_itself = rule.reason != Reason::Invalid
            && (self.settings.native || is_added || rule.compiled.rule.is_none());
        // A rule set's rule that has only a `reason` has no test to quote.
        let is_bare = written.extensions && written.reason.is_some() && written.rule == "false";
        match written.message.as_str() {
            "" if speaks_for_itself || is_bare => String::new(),
            "" => format!("failed rule: {}", written.label()),
            message => message.trim().to_owned(),
        }
    }

    /// The error without its message.
    fn cause(
        &mut self,
        rule: &'a PlannedRule,
        cursor: &Cursor<'_, 'a>,
        inputs: &Inputs<'_, 'a>,
    ) -> Result<Cause, Spent> {
        let worded = rule.worded(self.planner);
        let field = self.evaluate_wording(&worded.field, "fieldExpression", inputs)?;
        let mut cause = self.blank(rule, cursor, field.and_then(Value::as_str));
        if rule.compiled.uses_old_self {
            cause.difference = self.difference(&rule.written.rule, cursor);
        }
        let is_composite = matches!(&*cursor.node.type_name, "object" | "array");
        let mut inputs = *inputs;
        if worded.value.is_some() && self.settings.as_go {
            inputs.own = self.as_given(cursor);
        }
        let value = self.evaluate_wording(&worded.value, "valueExpression", &inputs)?;
        cause.value = match value.zip(worded.value.as_ref()) {
            Some((value, _)) if value.is_identical(Value::NONE) => Shown::Nothing,
            // Before 1.34 a value with a `String` method was printed by it, and so without quotes.
            Some((value, _))
                if rule.written.go_type == "core.v1.ResourceName"
                    && !kcel_status::Behaviour::of(self.planner.release).plain_wording =>
            {
                Shown::Verbatim(value.as_str().unwrap_or_default().to_owned())
            }
            Some((value, Expression { checked, .. })) => {
                show(value, self.go_type(&rule.written.go_type, checked.result_type()).as_ref())
            }
            None if !self.settings.shows_values => cause.value,
            None if self.settings.native => {
                let mut steps = rule.field_path.iter().flat_map(Path::segments);
                let value = steps.try_fold(cursor.value, |value, step| match step {
                    Segment::Field(name) | Segment::Key(name) => value.field(name),
                    Segment::Index(_) => None,
                });
                let scalar =
                    value.filter(|value| value.as_map().is_none() && value.as_items().is_none());
                scalar.map_or(Shown::Nothing, |value| Shown::Json(shown(value)))
            }
            None if is_composite => Shown::Nothing,
            None => Shown::Json(shown(cursor.value)),
        };
        if rule.reason == Reason::BadRequest {
            // Such a refusal has a message and no causes.
            cause.field.clear();
        }
        Ok(Cause { kind: Kind::Violation, reason: rule.reason, ..cause })
    }

    /// For a rule such as `self.spec == oldSelf.spec`, the first place in those that differs.
    fn difference(&self, rule: &str, cursor: &Cursor<'_, 'a>) -> Option<Path> {
        let (left, right) = rule.split_once("==")?;
        let (left, right) = (left.trim(), right.trim());
        let tail = |new: &'_ str, old: &str| {
            new.strip_prefix("self")
                .filter(|&tail| old.strip_prefix("oldSelf") == Some(tail))
                .map(str::to_owned)
        };
        let tail = tail(left, right).or_else(|| tail(right, left))?;
        let (mut at, mut node, mut new, mut old) =
            (self.path(cursor), cursor.node, cursor.value, cursor.old?);
        for name in tail.split('.').skip(1) {
            let name = escape::unescape(name)?;
            (node, new, old) = (node.part(node.slot(&name)), new.field(&name)?, old.field(&name)?);
            at = at.field(name);
        }
        let within =
            Comparison { as_go: false, is_excused: &|_| false }.first_difference(node, new, old)?;
        (!within.is_root()).then(|| at.join(&within))
    }

    /// An invalid value at the field that was `computed`, or else at the rule's `fieldPath`.
    fn blank(&self, rule: &PlannedRule, cursor: &Cursor<'_, 'a>, computed: Option<&str>) -> Cause {
        let at = self.path(cursor);
        let own = || at.join(rule.field_path.as_ref().unwrap_or(&Path::root()));
        let invalid = |path| Cause::invalid(path, &*cursor.node.type_name, "");
        let cause = match (computed, &rule.field_path) {
            // A step up may lead to a field that is only the server's name for this one.
            (Some(field), _) if field.starts_with('^') => {
                invalid(own()).with_field(relative(at.clone(), field).text())
            }
            (Some(field), _) => invalid(relative(at.clone(), field)),
            // The server appends the whole `fieldPath` as one name, so a key comes out as `map.[key]`.
            (None, Some(tail)) if !self.settings.native => {
                invalid(own()).with_field(at.field(tail.text()).text())
            }
            (None, _) => invalid(own()),
        };
        let site = RuleSite { rule: rule.info().clone(), at, trace: None, authored: None };
        Cause { rule: Some(site), ..cause }
    }

    fn give_up(
        &mut self,
        rule: &PlannedRule,
        cursor: &Cursor<'_, 'a>,
        Spent(detail): Spent,
    ) -> Stop {
        self.add(
            rule,
            cursor,
            Cause { kind: Kind::Limit, detail, ..self.blank(rule, cursor, None) },
        );
        Stop
    }

    /// A rule that reads `oldSelf` or a variable depends on more than its value, so it is never forgiven.
    fn add(&mut self, rule: &PlannedRule, cursor: &Cursor<'_, 'a>, cause: Cause) {
        let may_ratchet =
            self.settings.ratchets && !rule.compiled.uses_old_self && !rule.compiled.uses_variables;
        if rule.written.warning && self.settings.native {
            self.warn(cause, cursor);
        } else if rule.written.warning || may_ratchet && cursor.is_forgiven(self.cx.arena()) {
            self.verdict.warnings.add(cause.into(), self.cx.meter());
        } else {
            self.refuse(cause, cursor);
        }
    }
}

/// The messages in a string or a list, either of which may be optional. Blank ones do not count.
fn messages(result: Value<'_>, trims: bool) -> impl Iterator<Item = &str> {
    let result = result.as_optional().flatten().unwrap_or(result);
    let all = result.as_items().into_iter().flatten().copied().chain([result]);
    all.filter_map(Value::as_str)
        .map(move |message| if trims { message.trim() } else { message })
        .filter(|message| !message.trim().is_empty())
}
