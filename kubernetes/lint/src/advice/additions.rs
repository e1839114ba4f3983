//! What a stock cluster does with our additions, and with formats that nobody knows.

use std::collections::BTreeSet;

use kcel_checker::nearest;
use kcel_libs::{names, strfmt};
use kcel_openapi::{Rule, Schema};
use kcel_parser::{Call, Expr};
use kcel_rules::{CompiledRule, RuleScope};
use kcel_status::Reason;
use kcel_value::Release;
use serde_json::Value as Json;

use crate::cursor::{Cursor, Edge};
use crate::rules::Site;
use crate::warnings::{is_recognized, is_warned_of};
use crate::{Finding, Mark, Options};

/// `fate` says what a stock cluster does.
pub(crate) fn addition(mark: Mark, what: &str, fate: &str) -> Finding {
    Finding::new(
        crate::ADDITION,
        mark,
        format!("{what} is an addition of kcel: a stock cluster {fate}"),
    )
    .with_help("turn on extensions if only kcel will enforce this CRD, or write it for a cluster with `kcel export`")
}

/// Whether a CRD, or a part of one, is worth linting for additions that a stock reading drops
/// without an error. It is quick, and errs towards yes.
pub fn may_use_additions(json: &Json) -> bool {
    const STOCK_RULE_KEYS: [&str; 6] =
        ["rule", "message", "messageExpression", "reason", "fieldPath", "optionalOldSelf"];
    let is_added_rule = |rule: &Json| {
        rule.as_object()
            .is_some_and(|rule| rule.keys().any(|key| !STOCK_RULE_KEYS.contains(&key.as_str())))
            || rule["reason"].as_str().is_some_and(|name| Reason::of_rule(name, false).is_none())
    };
    let is_sign = |key: &str, value: &Json| match (key, value) {
        ("$ref", Json::String(_)) | ("allOf", Json::Array(_)) => true,
        ("oneOf", Json::Array(members)) => {
            members.iter().any(|member| member.get("type").is_some())
        }
        ("enum", Json::Array(_)) => json.get("items").is_some(),
        ("format", Json::String(name)) => names::find(name).is_some(),
        ("x-kubernetes-validations", Json::Array(rules)) => rules.iter().any(is_added_rule),
        _ => key.starts_with("x-kcel-"),
    };
    match json {
        Json::Object(fields) => {
            fields.iter().any(|(key, value)| is_sign(key, value) || may_use_additions(value))
        }
        Json::Array(items) => items.iter().any(may_use_additions),
        _ => false,
    }
}

/// The keywords of a node. Those that the server does not know were noticed in decoding.
pub(crate) fn in_schema(node: &Cursor<'_>, options: Options, out: &mut Vec<Finding>) {
    out.extend(format(node, options));
    if options.extensions {
        return;
    }
    let schema = node.schema();
    let in_all_of = node.is_nested()
        && node
            .steps
            .iter()
            .all(|(step, _)| !matches!(step, Edge::Member("anyOf" | "oneOf", _) | Edge::Not));
    let is_union = |members: &[Schema]| {
        let types: BTreeSet<&str> = members.iter().map(|member| &*member.type_name).collect();
        members.len() == 2 && matches!(Vec::from_iter(types)[..], ["integer" | "number", "string"])
    };
    let lists_items = schema.items.is_some()
        && !schema.allowed.is_empty()
        && !schema.allowed.iter().any(|one| one.is_array());
    let refuses = "refuses the CRD";
    let uses = [
        (
            "x-kubernetes-validations",
            in_all_of && !schema.rules.is_empty(),
            "a rule inside `allOf`",
            refuses,
        ),
        (
            "additionalProperties",
            in_all_of && schema.additional_schema().is_some(),
            "`additionalProperties` inside `allOf`",
            refuses,
        ),
        ("$ref", schema.other.contains_key("$ref"), "`$ref`", refuses),
        ("oneOf", is_union(&schema.one_of), "a `oneOf` of string and number", refuses),
        (
            "enum",
            lists_items,
            "an `enum` on a list that applies to its items",
            "holds the whole list to it, and so refuses every list",
        ),
    ];
    for (keyword, _, what, fate) in uses.into_iter().filter(|(_, is_used, ..)| *is_used) {
        out.push(addition(Mark::Key(node.keyword(keyword)), what, fate));
    }
    for rule in &schema.rules {
        let is_added = |name: &&str| {
            Reason::of_rule(name, false).is_none() && Reason::of_rule(name, true).is_some()
        };
        if let Some(reason) = rule.reason.as_deref().filter(is_added) {
            out.push(addition(
                Mark::Value(rule.location.field("reason")),
                &format!("the reason `{reason}`"),
                refuses,
            ));
        }
    }
}

fn format(node: &Cursor<'_>, options: Options) -> Option<Finding> {
    const COMMON: [&str; 12] = [
        "byte",
        "cidr",
        "date",
        "date-time",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "password",
        "uri",
        "uuid",
    ];
    let schema = node.schema();
    let name = schema.format.as_str();
    if is_recognized(schema, options) || name == "int-or-string" && schema.int_or_string {
        return None;
    }
    let mark = Mark::Value(node.keyword("format"));
    let is_text = matches!(&*schema.type_name, "string" | "");
    let first =
        Release::supported().find(|release| strfmt::find(name, release.previous()).is_some());
    Some(match first.filter(|_| is_text) {
        Some(first) => {
            let text = format!(
                "Kubernetes {} ignores the format `{name}`, which is checked from {first}",
                options.release
            );
            Finding::new("unknown-format", mark, text)
                .with_help("add a `pattern` or a rule for older clusters")
        }
        None if is_text && names::find(name).is_some() => {
            addition(mark, &format!("the format `{name}`"), "ignores it, and takes any string")
        }
        None if first.is_some() => return None,
        // The server's own warning is enough, unless it keeps that back for an error.
        None => {
            let text = format!("the format `{name}` is unknown, and is ignored");
            let code = if is_warned_of(schema, options) {
                super::REPEATS_WARNING
            } else {
                "unknown-format"
            };
            let help = match nearest(name, COMMON).filter(|_| is_text) {
                Some(known) => format!("did you mean `{known}`?"),
                None => "say what it means with other keywords or a rule".to_owned(),
            };
            Finding::new(code, mark, text).with_help(help)
        }
    })
}

/// The expressions of a node, read without extensions.
pub(crate) fn in_rules(site: &Site<'_>, out: &mut Vec<Finding>) {
    let Some(scope) = &site.scope else { return };
    for (rule, compiled) in &site.rules {
        let before = out.len();
        for (keyword, source) in
            [("rule", &rule.rule), ("messageExpression", &rule.message_expression)]
        {
            if compiled.error.is_some() || source.contains("format.named") {
                added_functions(rule, keyword, source, out);
            }
        }
        if out.len() == before {
            out.extend(otherwise_added(scope, rule, compiled));
        }
    }
}

fn added_functions(rule: &Rule, keyword: &str, source: &str, out: &mut Vec<Finding>) {
    // What the newest release lacks is ours.
    let stock = kcel_libs::environment(Release::LATEST, false);
    let is_added = |name: &String| {
        stock.declarations.unavailable(name).is_some()
            && stock.declarations.overloads(name).is_empty()
    };
    let Ok(ast) = stock.parse(source) else { return };
    let mut worded = BTreeSet::new();
    for (expr, call) in ast.root.walk().filter_map(|expr| Some((expr, expr.as_call()?))) {
        let qualified = call
            .target
            .as_ref()
            .and_then(Expr::qualified_name)
            .map(|target| format!("{target}.{}", call.function));
        let (what, fate) = match (
            added_format(qualified.as_deref(), call),
            qualified.into_iter().chain([call.function.clone()]).find(is_added),
        ) {
            (Some(name), _) => (format!("the format `{name}`"), "finds no format of that name"),
            (_, Some(name)) => (format!("`{name}`"), "refuses the CRD"),
            _ => continue,
        };
        if worded.insert(what.clone()) {
            out.push(addition(
                Mark::Within(rule.location.field(keyword), ast.spans.span(expr.id)),
                &what,
                fate,
            ));
        }
    }
}

fn added_format<'c>(function: Option<&str>, call: &'c Call) -> Option<&'c str> {
    let name = call.args.first()?.as_str().filter(|_| function == Some("format.named"))?;
    let is_in = |extensions| {
        !kcel_libs::environment(Release::LATEST, extensions)
            .declarations
            .overloads(&format!("format.{name}"))
            .is_empty()
    };
    (is_in(true) && !is_in(false)).then_some(name)
}

/// A rule that fails only for want of extensions, though it calls no function of ours.
fn otherwise_added(scope: &RuleScope, rule: &Rule, compiled: &CompiledRule) -> Option<Finding> {
    let error = compiled.error.as_ref()?;
    scope.compile(&Rule { extensions: true, ..rule.clone() }).error.is_none().then(|| {
        let what = if error.issues.is_none() {
            "a `messageExpression` that gives several messages"
        } else {
            "this use of CEL"
        };
        addition(Mark::Value(rule.location.field(error.keyword)), what, "refuses the CRD")
    })
}
