//! Rules that install, and then do not do what they seem to.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use kcel_openapi::{CelType, Rule, Schema};
use kcel_parser::{Ast, Expr, Syntax};
use kcel_rules::CompiledRule;
use kcel_status::Path;
use kcel_value::escape;

use super::fields::{FieldId, Fields, NEW, OLD};
use super::logic::{FALSE, Fact, Supposition, TRUE, Term};
use super::reading::{Known, Scope, Traits, Variables, read};
use crate::cursor::Edge;
use crate::remedy::named;
use crate::rules::Site;
use crate::{Finding, Mark};

/// The terms that may be evaluated for each byte of a rule. What is not settled by then is not said.
const FUEL_PER_BYTE: usize = 500;

/// The most rules that are heard about one field.
const MAX_CONSTRAINTS: usize = 256;

/// Where some rules stand.
#[derive(Clone)]
pub(super) struct Context {
    /// Where `self` is, and `oldSelf`. There is none where `self` is in the stored object, which
    /// is read only for what the rules asked of it.
    pub own: FieldId,
    pub old: Option<FieldId>,
    pub ty: Arc<CelType>,
    /// That the rules run, and the places that this names.
    pub guard: Term,
    pub named: BTreeSet<FieldId>,
    pub variables: Rc<Variables>,
    pub on_create: bool,
    pub in_rule_set: bool,
    pub advises: bool,
}

/// An expression as a formula.
struct Formula {
    /// Of what holds the keyword.
    location: Path,
    keyword: &'static str,
    source: String,
    own: FieldId,
    is_transition: bool,
    /// Whether its failure is an error. That of a message is not.
    decides: bool,
    compiles: bool,
    in_rule_set: bool,
    term: Term,
    traits: Traits,
}

pub(super) struct Analysis<'s> {
    pub fields: Fields<'s>,
    formulas: Vec<Formula>,
    /// What the rules ask of the new object and asked of the old one, and whether they compare the two.
    constraints: Vec<(Term, bool)>,
    /// The constraints that name each place.
    naming: HashMap<FieldId, Vec<usize>>,
    /// The places whose whole value some transition rule uses.
    compared: BTreeSet<FieldId>,
    /// Those with the keyword of that name.
    pub immutable: BTreeSet<FieldId>,
}

pub(crate) fn advise<'s>(root: &'s Schema, sites: &[Site<'s>], out: &mut Vec<Finding>) {
    let mut analysis = Analysis::new(root);
    let has_transitions =
        sites.iter().flat_map(|site| &site.rules).any(|(_, compiled)| compiled.uses_old_self);
    for site in sites {
        out.extend(never_run(site));
        let Some(ty) = site.scope.as_ref().map(|scope| scope.self_type()) else { continue };
        let [own, old] = [NEW, OLD].map(|root| analysis.fields.of_node(root, &site.node));
        let new =
            Context { own, old: Some(old), advises: true, ..Context::at_root(NEW, ty.clone()) };
        let past =
            has_transitions.then(|| Context { own: old, ..Context::at_root(OLD, ty.clone()) });
        for (rule, compiled) in &site.rules {
            [&new].into_iter().chain(&past).for_each(|it| analysis.add(it, rule, compiled, out));
        }
    }
    analysis.conclude(out);
}

impl Context {
    pub fn at_root(root: FieldId, ty: Arc<CelType>) -> Self {
        Self {
            own: root,
            old: (root == NEW).then_some(OLD),
            ty,
            guard: Term::TRUE,
            named: BTreeSet::new(),
            variables: Rc::default(),
            on_create: true,
            in_rule_set: false,
            advises: false,
        }
    }

    pub fn scope(&self, is_old_optional: bool, fields: &mut Fields<'_>) -> Scope<'_> {
        let known =
            |place| Known { place, ty: place.and(Some(self.ty.clone())), ..Known::default() };
        let is_update = Term::Fact(fields.opaque(self.own, "oldSelf.hasValue()".into(), &[]));
        let old = Known { has_value: is_old_optional.then_some(is_update), ..known(self.old) };
        Scope { own: known(Some(self.own)), old, variables: &self.variables }
    }
}

fn old_self_in_message(context: &Context, rule: &Rule, compiled: &CompiledRule) -> Option<Finding> {
    let message = &compiled.message.as_ref().filter(|_| !compiled.uses_old_self)?.checked;
    let name = message.root().walk().find(|expr| Expr::as_ident(expr) == Some("oldSelf"))?;
    let mark =
        Mark::Within(rule.location.field("messageExpression"), message.ast().spans.span(name.id));
    let (text, help) = match context.in_rule_set {
        true if !context.on_create || rule.optional_old_self == Some(true) => return None,
        true => (
            "this message has no `oldSelf` on a create, where its rule runs too; the plain message is \
             shown instead",
            "leave `oldSelf` out of the message, or make it an optional with `optionalOldSelf: true`",
        ),
        false => (
            "this message never sees `oldSelf`, because its rule does not use it; the server shows the \
             plain message instead",
            "leave `oldSelf` out of the message, or use it in the rule too (with `optionalOldSelf: true` \
             if the rule should still run on a create)",
        ),
    };
    Some(Finding::new("old-self-in-message", mark, text).with_help(help))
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

impl Formula {
    fn new(
        context: &Context,
        location: &Path,
        keyword: &'static str,
        source: &str,
        (term, traits): (Term, Traits),
    ) -> Self {
        Self {
            location: location.clone(),
            keyword,
            source: source.into(),
            own: context.own,
            is_transition: false,
            decides: true,
            compiles: true,
            in_rule_set: context.in_rule_set,
            term: Term::choice(Term::Excused(context.guard.clone().into()), term, Term::TRUE),
            traits,
        }
    }
}

impl<'s> Analysis<'s> {
    pub fn new(root: &'s Schema) -> Self {
        let (formulas, constraints, naming, compared, immutable) = Default::default();
        Self { fields: Fields::new(root), formulas, constraints, naming, compared, immutable }
    }

    pub fn conclude(mut self, out: &mut Vec<Finding>) {
        let mut removable = BTreeSet::new();
        for formula in std::mem::take(&mut self.formulas) {
            self.hidden_fields(&formula, out);
            if formula.compiles {
                let mut fuel = FUEL_PER_BYTE * (formula.source.len() + 100);
                self.unguarded_fields(&formula, &mut fuel, out);
                self.removable_fields(&formula, &mut fuel, &mut removable, out);
            }
        }
    }

    pub fn add(
        &mut self,
        context: &Context,
        rule: &Rule,
        compiled: &CompiledRule,
        out: &mut Vec<Finding>,
    ) {
        let is_transition = compiled.uses_old_self;
        if context.advises {
            out.extend(old_self_in_message(context, rule, compiled));
        } else if is_transition && context.old.is_none() {
            return;
        }
        let mut test = None;
        let expressions = match compiled.for_each {
            Some(_) => &[("forEach", &rule.for_each, &compiled.for_each)][..],
            None => &[
                ("rule", &rule.rule, &compiled.rule),
                ("messageExpression", &rule.message_expression, &compiled.message),
            ],
        };
        for &(keyword, source, expression) in expressions {
            if source.is_empty() || !context.advises && keyword != "rule" {
                continue;
            }
            let parsed: Option<Ast> = expression
                .is_none()
                .then(|| kcel_parser::parse(source, Syntax::ALL).ok())
                .flatten();
            let Some(ast) = expression.as_ref().map(|one| one.checked.ast()).or(parsed.as_ref())
            else {
                continue;
            };
            let mut scope = context.scope(rule.optional_old_self == Some(true), &mut self.fields);
            if !is_transition && expression.is_some() {
                scope.old = Known::default();
            }
            let Some((mut term, traits)) = read(ast, scope, &mut self.fields) else { return };
            if keyword == "messageExpression" {
                term = Term::choice(test.take().unwrap_or(Term::Constant(false)), Term::TRUE, term);
            } else if keyword == "rule" && expression.is_some() {
                // A message is computed when the rule is false, not when it fails.
                test = Some(Term::Excused(term.clone().into()));
                if !rule.warning {
                    self.compared.extend(traits.consumed.iter().filter(|_| is_transition));
                    self.constrain(
                        context,
                        term.clone(),
                        traits.named.iter().copied(),
                        is_transition,
                    );
                }
            }
            let formula = Formula {
                is_transition,
                decides: keyword != "messageExpression" || rule.rule.is_empty(),
                compiles: expression.is_some(),
                ..Formula::new(context, &rule.location, keyword, source, (term, traits))
            };
            self.formulas.extend(context.advises.then_some(formula));
        }
    }

    /// Narrows the context by a block's `when`.
    pub fn add_condition(&mut self, context: &mut Context, location: &Path, source: &str) {
        let scope = context.scope(true, &mut self.fields);
        let ast = kcel_parser::parse(source, Syntax::ALL).ok();
        let (term, traits) =
            ast.and_then(|ast| read(&ast, scope, &mut self.fields)).unwrap_or_else(|| {
                (
                    Term::Fact(self.fields.opaque(context.own, source.into(), &[NEW, OLD])),
                    Traits::default(),
                )
            });
        let is_stored = |&place: &FieldId| self.fields.lineage(place).last() == Some(OLD);
        context.on_create &= !(source.contains("oldSelf") || traits.named.iter().any(is_stored));
        context.named.extend(&traits.named);
        let guard = Term::choice(context.guard.clone(), term.clone(), Term::Constant(false));
        let formula = Formula::new(context, location, "when", source, (term, traits));
        self.formulas.extend(context.advises.then_some(formula));
        context.guard = guard;
    }

    /// Where the context's guard holds, so does `term`.
    pub fn constrain(
        &mut self,
        context: &Context,
        term: Term,
        named: impl IntoIterator<Item = FieldId>,
        is_transition: bool,
    ) {
        for place in named.into_iter().chain(context.named.iter().copied()).collect::<BTreeSet<_>>()
        {
            self.naming.entry(place).or_default().push(self.constraints.len());
        }
        self.constraints
            .push((Term::choice(context.guard.clone(), term, Term::TRUE), is_transition));
    }

    /// The place is always there.
    pub fn assume(&mut self, place: FieldId) {
        self.naming.entry(place).or_default().insert(0, self.constraints.len());
        self.constraints.push((self.fields.is_present(place), false));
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

    fn unguarded_fields(&mut self, formula: &Formula, fuel: &mut usize, out: &mut Vec<Finding>) {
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

    fn unguarded(&self, formula: &Formula, read: usize) -> Finding {
        let (field, span) = formula.traits.reads[read].clone();
        let (path, name) =
            (self.fields.text(field), self.fields[field].name.as_deref().unwrap_or_default());
        let is_key = self.fields[field].parent.is_some_and(|map| self.fields.is_map(map));
        let in_old = self.fields.lineage(field).last() == Some(OLD);
        let result = match formula.keyword {
            keyword if formula.decides => format!(
                "this {} then fails with \"no such key: {}\"",
                if keyword == "when" { "condition" } else { "rule" },
                escape::escape(name).filter(|_| !is_key).unwrap_or(name.into())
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
        let path = formula.location.field(formula.keyword);
        let is_condition = ["rule", "when"].contains(&formula.keyword);
        let fixes = super::guard::fixes(&path, &formula.source, is_condition, &span, &guard);
        Finding { fixes, ..Finding::new("unguarded-field", Mark::Within(path, span), text) }
            .with_help(format!("test `{guard}` first{otherwise}"))
    }

    fn removable_fields(
        &mut self,
        formula: &Formula,
        fuel: &mut usize,
        worded: &mut BTreeSet<FieldId>,
        out: &mut Vec<Finding>,
    ) {
        for &(frozen, is_equal) in
            formula.traits.frozen.iter().filter(|_| formula.keyword == "rule")
        {
            if self.fields.lineage(frozen).any(|place| self.immutable.contains(&place)) {
                continue;
            }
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
        formula: &Formula,
        frozen: FieldId,
        link: FieldId,
        highest: FieldId,
    ) -> Finding {
        let (field, removed) = (self.fields.text(frozen), self.fields.text(link));
        let how = if link == frozen { "it".to_owned() } else { format!("`{removed}`") };
        let text = format!(
            "`{field}` is not immutable: one update can remove {how}, and the next can set any value"
        );
        let finding =
            Finding::new("removable-immutable", Mark::Value(formula.location.field("rule")), text);
        if formula.in_rule_set {
            return finding
                .with_help(format!("write `immutable: true` in the block for `{field}`"));
        }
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
        finding.with_help(format!(
            "add the rule `{guard}` to {}{otherwise}",
            named(&self.fields.text(anchor))
        ))
    }

    fn hidden_fields(&self, formula: &Formula, out: &mut Vec<Finding>) {
        let mut worded = BTreeSet::new();
        for (field, span) in &formula.traits.hidden {
            let Some(parent) = self.fields[*field].parent else { continue };
            let above = self.fields[parent].parent.map(|above| &self.fields[above]);
            let in_metadata = self.fields[parent].name.as_deref() == Some("metadata")
                && above.is_some_and(|above| {
                    above.parent.is_none() && !formula.in_rule_set
                        || above.schema.is_some_and(|schema| schema.embedded_resource)
                });
            // A rule set's definition may well look for a field that only some of its types have.
            let help = if in_metadata {
                "of a resource's metadata they see only `name` and `generateName`; a \
                 ValidatingAdmissionPolicy sees all of it"
            } else if self.fields[*field].schema.is_some() {
                if formula.in_rule_set && formula.compiles {
                    // It has come by way of `dyn`, which finds every declared field.
                    continue;
                }
                "give it a `type`, and its items or values too"
            } else if formula.compiles && !formula.in_rule_set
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
                let mark = Mark::Within(formula.location.field(formula.keyword), span.clone());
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
