//! Rules that install, and then do not do what they seem to.

use std::collections::{BTreeSet, HashMap};

use kcel_openapi::{Rule, Schema};
use kcel_parser::{Ast, Expr, Syntax};
use kcel_rules::CompiledRule;
use kcel_value::escape;

use super::fields::{FieldId, Fields, NEW, OLD};
use super::logic::{FALSE, Fact, Supposition, TRUE, Term};
use super::reading::{Known, Traits, read};
use crate::cursor::Edge;
use crate::remedy::named;
use crate::rules::Site;
use crate::{Finding, Mark};

/// The terms that may be evaluated for each byte of a rule. What is not settled by then is not said.
const FUEL_PER_BYTE: usize = 500;

/// The most rules that are heard about one field.
const MAX_CONSTRAINTS: usize = 256;

/// An expression as a formula.
struct Formula<'a> {
    rule: &'a Rule,
    keyword: &'static str,
    source: &'a str,
    /// Where `self` is.
    own: FieldId,
    is_transition: bool,
    compiles: bool,
    term: Term,
    traits: Traits,
}

struct Analysis<'a, 's> {
    fields: Fields<'s>,
    formulas: Vec<Formula<'a>>,
    /// What the rules ask of the new object and asked of the old one, and whether they compare the two.
    constraints: Vec<(Term, bool)>,
    /// The constraints that name each place.
    naming: HashMap<FieldId, Vec<usize>>,
    /// The places whose whole value some transition rule uses.
    compared: BTreeSet<FieldId>,
}

pub(crate) fn advise<'s>(root: &'s Schema, sites: &[Site<'s>], out: &mut Vec<Finding>) {
    let mut analysis = Analysis {
        fields: Fields::new(root),
        formulas: Vec::new(),
        constraints: Vec::new(),
        naming: HashMap::new(),
        compared: BTreeSet::new(),
    };
    let has_transitions =
        sites.iter().flat_map(|site| &site.rules).any(|(_, compiled)| compiled.uses_old_self);
    for site in sites {
        out.extend(never_run(site));
        for (rule, compiled) in &site.rules {
            out.extend(old_self_in_message(rule, compiled));
            analysis.add(site, rule, compiled, has_transitions);
        }
    }
    let mut removable = BTreeSet::new();
    for formula in std::mem::take(&mut analysis.formulas) {
        analysis.hidden_fields(&formula, out);
        if formula.compiles {
            let mut fuel = FUEL_PER_BYTE * (formula.source.len() + 100);
            analysis.unguarded_fields(&formula, &mut fuel, out);
            analysis.removable_fields(&formula, &mut fuel, &mut removable, out);
        }
    }
}

fn old_self_in_message(rule: &Rule, compiled: &CompiledRule) -> Option<Finding> {
    let message = &compiled.message.as_ref().filter(|_| !compiled.uses_old_self)?.checked;
    let name = message.root().walk().find(|expr| Expr::as_ident(expr) == Some("oldSelf"))?;
    let mark =
        Mark::Within(rule.location.field("messageExpression"), message.ast().spans.span(name.id));
    let text = "this message never sees `oldSelf`, because its rule does not use it; the \
        server shows the plain message instead";
    Some(Finding::new("old-self-in-message", mark, text).with_help(
        "leave `oldSelf` out of the message, or use it in the rule too (with `optionalOldSelf: true` \
         if the rule should still run on a create)",
    ))
}

fn has_cel_type(schema: &Schema) -> bool {
    match schema.type_name.as_str() {
        "" => schema.int_or_string,
        "array" => schema.items.as_deref().is_some_and(has_cel_type),
        _ => schema.additional_schema().is_none_or(has_cel_type),
    }
}

/// The server's walk of an object does not enter a field that has no type for rules.
fn never_run(site: &Site<'_>) -> Option<Finding> {
    site.rules.iter().find(|(rule, _)| !rule.extensions)?;
    let is_left_out = |(step, schema): &(Edge<'_>, &Schema)| {
        matches!(step, Edge::Property(_)) && !has_cel_type(schema)
    };
    let field = site.node.cut(site.node.steps.iter().position(is_left_out)? + 1).field();
    let text = format!("these rules never run, because `{field}` has no type");
    let mark = Mark::Key(site.node.keyword("x-kubernetes-validations"));
    Some(Finding::new("hidden-field", mark, text).with_help(format!("give `{field}` a `type`")))
}

impl<'a> Analysis<'a, '_> {
    fn add(
        &mut self,
        site: &Site<'_>,
        rule: &'a Rule,
        compiled: &CompiledRule,
        has_transitions: bool,
    ) {
        let Some(scope) = site.scope.as_ref().filter(|_| compiled.for_each.is_none()) else {
            return;
        };
        let [own, old] = [NEW, OLD].map(|root| self.fields.of_node(root, &site.node));
        let known = |place| Known {
            place: Some(place),
            ty: Some(scope.self_type().clone()),
            ..Known::default()
        };
        let is_update = Term::Fact(self.fields.opaque(own, "oldSelf.hasValue()".into(), &[]));
        let old_self = Known {
            has_value: (rule.optional_old_self == Some(true)).then_some(is_update),
            ..known(old)
        };
        let is_transition = compiled.uses_old_self;

        let mut test = None;
        let expressions = [
            ("rule", &rule.rule, &compiled.rule),
            ("messageExpression", &rule.message_expression, &compiled.message),
        ];
        for (keyword, source, expression) in
            expressions.into_iter().filter(|(_, source, _)| !source.is_empty())
        {
            let parsed: Option<Ast> = expression
                .is_none()
                .then(|| kcel_parser::parse(source, Syntax::ALL).ok())
                .flatten();
            let Some(ast) = expression.as_ref().map(|one| one.checked.ast()).or(parsed.as_ref())
            else {
                continue;
            };
            let seen_old = if is_transition || expression.is_none() {
                old_self.clone()
            } else {
                Known::default()
            };
            let Some((mut term, traits)) = read(ast, known(own), seen_old, &mut self.fields) else {
                return;
            };
            if keyword == "messageExpression" {
                term = Term::choice(test.take().unwrap_or(Term::Constant(false)), Term::TRUE, term);
            } else if expression.is_some() && !rule.warning {
                // A message is computed when the rule is false, not when it fails.
                test = Some(Term::Excused(term.clone().into()));
                self.constrain(&term, &traits, is_transition);
                if has_transitions && !is_transition {
                    let past = read(ast, known(old), Known::default(), &mut self.fields);
                    past.iter().for_each(|(term, traits)| self.constrain(term, traits, false));
                }
            }
            self.formulas.push(Formula {
                rule,
                keyword,
                source,
                own,
                is_transition,
                compiles: expression.is_some(),
                term,
                traits,
            });
        }
    }

    fn constrain(&mut self, term: &Term, traits: &Traits, is_transition: bool) {
        for &place in &traits.named {
            self.naming.entry(place).or_default().push(self.constraints.len());
        }
        self.compared.extend(traits.consumed.iter().filter(|_| is_transition));
        self.constraints.push((term.clone(), is_transition));
    }

    /// What the schema and the rules ask of an object with regard to `field`.
    fn constraints_on(&mut self, field: FieldId, is_update: bool) -> Vec<Term> {
        let naming = self
            .naming
            .get(&field)
            .into_iter()
            .flatten()
            .take(MAX_CONSTRAINTS)
            .map(|&index| &self.constraints[index]);
        let mut terms: Vec<_> = naming
            .filter(|(_, compares)| is_update || !compares)
            .map(|(term, _)| term.clone())
            .collect();
        terms.extend(self.fields[field].parent.map(|parent| self.fields.requirements(parent)));
        terms
    }

    /// The facts that make these places exist.
    fn existing(&self, fields: &[FieldId]) -> Vec<Fact> {
        fields.iter().flat_map(|&place| self.fields.existence(place)).collect()
    }

    fn unguarded_fields(
        &mut self,
        formula: &Formula<'_>,
        fuel: &mut usize,
        out: &mut Vec<Finding>,
    ) {
        let (mut tried, mut worded) = (BTreeSet::new(), BTreeSet::new());
        for &(field, _) in &formula.traits.reads {
            let (new, old_self) =
                (self.fields.correlated(field, NEW), self.fields.correlated(formula.own, OLD));
            if *fuel == 0 || !tried.insert(field) || worded.contains(&new) {
                continue;
            }
            let others = self.constraints_on(field, formula.is_transition);
            let holding = self.existing(&[field, formula.own, old_self]);
            let mut supposition =
                Supposition::new(&self.fields, self.fields[field].presence, &holding, fuel);
            if let Some(read) = supposition.failing_read(&formula.term, &others) {
                worded.insert(new);
                out.push(self.unguarded(formula, read));
            }
        }
    }

    fn unguarded(&self, formula: &Formula<'_>, read: usize) -> Finding {
        let (field, span) = formula.traits.reads[read].clone();
        let (path, name) =
            (self.fields.text(field), self.fields[field].name.as_deref().unwrap_or_default());
        let in_old = self.fields.lineage(field).last() == Some(OLD);
        let result = match formula.keyword {
            "rule" => format!(
                "this rule then fails with \"no such key: {}\"",
                escape::escape(name).unwrap_or(name.into())
            ),
            _ => "this message then gives way to the plain one".to_owned(),
        };
        let text = format!(
            "`{path}` may be absent{}, and {result}",
            if in_old { " from the old object" } else { "" }
        );
        let written = formula.source.get(span.clone()).unwrap_or_default();
        let guard = match written.strip_suffix(']').and_then(|index| index.rsplit_once('[')) {
            Some((map, key)) => format!("{key} in {map}"),
            None => format!("has({written})"),
        };
        let otherwise = if written.ends_with(']') {
            ""
        } else {
            ", or make the field required or give it a default"
        };
        Finding::new(
            "unguarded-field",
            Mark::Within(formula.rule.location.field(formula.keyword), span),
            text,
        )
        .with_help(format!("test `{guard}` first{otherwise}"))
    }

    fn removable_fields(
        &mut self,
        formula: &Formula<'_>,
        fuel: &mut usize,
        worded: &mut BTreeSet<FieldId>,
        out: &mut Vec<Finding>,
    ) {
        for &(frozen, is_equal) in
            formula.traits.frozen.iter().filter(|_| formula.keyword == "rule")
        {
            let old = self.fields.correlated(frozen, OLD);
            let holding = self.existing(&[frozen, old]);
            let changed = Supposition::new(&self.fields, Some(is_equal), &holding, fuel)
                .evaluate(&formula.term);
            // "Immutable once set" and the like are told only by a rule on the field itself.
            if changed.results & FALSE == 0 || frozen != formula.own && changed.results & TRUE != 0
            {
                continue;
            }
            let links = self.optional_links(frozen);
            let Some(&link) = links.iter().find(|&&link| self.can_remove(link, &holding, fuel))
            else {
                continue;
            };
            if worded.insert(link) {
                out.push(self.removable(
                    formula,
                    frozen,
                    link,
                    links.last().copied().unwrap_or(link),
                ));
            }
        }
    }

    /// The optional fields on the way up from `place` to the nearest item, or to `spec` or `status`.
    fn optional_links(&self, place: FieldId) -> Vec<FieldId> {
        let is_inner = |&place: &FieldId| match self.fields[place].name.as_deref() {
            Some("spec" | "status") => self.fields[place].parent != Some(NEW),
            name => name.is_some(),
        };
        self.fields
            .lineage(place)
            .take_while(is_inner)
            .filter(|&place| self.fields[place].presence.is_some())
            .collect()
    }

    /// Whether nothing can object to an update that drops `field`.
    fn can_remove(&mut self, field: FieldId, holding: &[Fact], fuel: &mut usize) -> bool {
        let constraints = self.constraints_on(field, true);
        let mut supposition =
            Supposition::new(&self.fields, self.fields[field].presence, holding, fuel);
        self.fields.lineage(field).skip(1).all(|above| !self.compared.contains(&above))
            && constraints.iter().all(|term| supposition.evaluate(term).results == TRUE)
    }

    /// The rule that mends it belongs above the `highest` optional field, or that could be removed in turn.
    fn removable(
        &self,
        formula: &Formula<'_>,
        frozen: FieldId,
        link: FieldId,
        highest: FieldId,
    ) -> Finding {
        let (field, removed) = (self.fields.text(frozen), self.fields.text(link));
        let how = if link == frozen { "it".to_owned() } else { format!("`{removed}`") };
        let text = format!(
            "`{field}` is not immutable: one update can remove {how}, and the next can set any value"
        );
        let anchor = self.fields[highest].parent.unwrap_or(NEW);
        let steps = self
            .fields
            .lineage(link)
            .take_while(|&place| place != anchor)
            .filter_map(|place| self.fields[place].name.as_deref());
        let mut names: Vec<_> =
            steps.map(|name| escape::escape(name).unwrap_or(name.into())).collect();
        names.reverse();
        let guard = match names.as_slice() {
            [name] => format!("!has(oldSelf.{name}) || has(self.{name})"),
            _ => format!("!oldSelf.?{0}.hasValue() || self.?{0}.hasValue()", names.join(".?")),
        };
        let otherwise =
            if link == highest { format!(", or make `{removed}` required") } else { String::new() };
        Finding::new("removable-immutable", Mark::Value(formula.rule.location.field("rule")), text)
            .with_help(format!(
                "add the rule `{guard}` to {}{otherwise}",
                named(&self.fields.text(anchor))
            ))
    }

    fn hidden_fields(&self, formula: &Formula<'_>, out: &mut Vec<Finding>) {
        let mut worded = BTreeSet::new();
        for (field, span) in &formula.traits.hidden {
            let Some(parent) = self.fields[*field].parent else { continue };
            let above = self.fields[parent].parent.map(|above| &self.fields[above]);
            let in_metadata = self.fields[parent].name.as_deref() == Some("metadata")
                && above.is_some_and(|above| {
                    above.parent.is_none()
                        || above.schema.is_some_and(|schema| schema.embedded_resource)
                });
            let help = if in_metadata {
                "of a resource's metadata they see only `name` and `generateName`; a \
                 ValidatingAdmissionPolicy sees all of it"
            } else if self.fields[*field].schema.is_some() {
                "give it a `type`, and its items or values too"
            } else if formula.compiles
                || self.fields[parent].schema.is_some_and(Schema::preserves_unknown_fields)
            {
                "declare it under `properties`: a field that is only preserved is not seen"
            } else {
                continue;
            };
            let path = self.fields.text(*field);
            if worded.insert(path.clone()) {
                let result =
                    if formula.compiles { ", so to this one it is always absent" } else { "" };
                let mark = Mark::Within(formula.rule.location.field(formula.keyword), span.clone());
                out.push(
                    Finding::new(
                        "hidden-field",
                        mark,
                        format!("rules cannot see `{path}`{result}"),
                    )
                    .with_help(help),
                );
            }
        }
    }
}
