//! Duplicates, sets, and the list functions of later releases.

use kcel_value::Type;

use crate::rewrite::{Match, Rewrite};

/// Whether such a value always equals itself, as NaN does not.
fn is_reflexive(ty: &Type) -> bool {
    match ty {
        Type::Dyn | Type::Double => false,
        Type::List(inner) | Type::Optional(inner) => is_reflexive(inner),
        Type::Map(types) => is_reflexive(&types.1),
        // An object is read from JSON, which has no NaN.
        _ => true,
    }
}

fn has_plain_keys(found: &Match) -> bool {
    is_reflexive(found.ty("K"))
}

fn has_plain_items(found: &Match) -> bool {
    is_reflexive(found.ty("L"))
}

fn is_map(found: &Match) -> bool {
    matches!(found.ty("M"), Type::Map(_))
}

/// `flatten` keeps an item that is no list.
fn holds_lists(found: &Match) -> bool {
    matches!(found.ty("L"), Type::List(item) if matches!(**item, Type::List(_)))
}

pub(super) fn forms() -> Vec<Rewrite> {
    [emptiness(), duplicates(), sets(), flattening(), later()].concat()
}

/// Most rules only ask whether a list of faults is empty.
fn emptiness() -> Vec<Rewrite> {
    let tests = [
        ("L.duplicates()", "L.isUnique()"),
        ("L.duplicateIndexes()", "L.isUnique()"),
        ("sets.difference(A, B)", "sets.contains(B, A)"),
        ("sets.intersection(A, B)", "!sets.intersects(A, B)"),
        ("sets.symmetricDifference(A, B)", "sets.equivalent(A, B)"),
    ];
    let forms = tests.into_iter().flat_map(|(list, is_empty)| {
        let empty = ["size(#) == 0", "# == []"].map(|test| (test, is_empty.to_owned()));
        let some =
            ["size(#) > 0", "size(#) != 0", "# != []"].map(|test| (test, format!("!({is_empty})")));
        empty
            .into_iter()
            .chain(some)
            .map(move |(test, to)| Rewrite::of(&test.replace('#', list), &to))
    });
    forms.collect()
}

fn duplicates() -> Vec<Rewrite> {
    let form = Rewrite::of;
    let (by_key, indexes) = ("L.map(x, K(x)).isUnique()", "L.map(x, K(x)).duplicateIndexes()");
    vec![
        form(by_key, "L.all(a, L.exists_one(b, K(a) == K(b)))").when(has_plain_keys),
        form(by_key, "L.all(a, size(L.filter(b, K(a) == K(b))) < 2)")
            .when(|found| !has_plain_keys(found)),
        form("L.isUnique()", "L.all(a, L.exists_one(b, a == b))").when(has_plain_items),
        form("L.isUnique()", "L.all(i, a, L.indexOf(a) == i)").when(has_plain_items),
        form("L.isUnique()", "L.all(i, a, L.indexOf(a) == i || a != a)")
            .when(|found| !has_plain_items(found)),
        form("L.isUnique()", "L.all(a, size(L.filter(b, a == b)) < 2)")
            .when(|found| !has_plain_items(found)),
        form("L.isUnique()", "size(L.distinct()) == size(L)"),
        // An item's failing key must fail the whole, so it is compared with itself too.
        form(
            indexes,
            "L.transformList(i, a, L.transformList(j, b, K(a) == K(b), j)[?0].orValue(i) < i, i)",
        ),
        form("L.duplicateIndexes()", "L.transformList(i, a, L.exists(j, b, j < i && a == b), i)"),
        form("L.duplicateIndexes()", "L.transformList(i, a, L.indexOf(a) < i && a == a, i)"),
        form("L.duplicates()", "L.transformList(i, a, L.existsOne(j, b, j < i && a == b), a)"),
    ]
}

fn sets() -> Vec<Rewrite> {
    let form = Rewrite::of;
    let has_scalars = |found: &Match| matches!(found.ty("A"), Type::List(item) if !matches!(**item, Type::Dyn | Type::Object(_)));
    vec![
        form("sets.union(A, B)", "(A + B).distinct()").when(has_scalars),
        // `+` on a map list would merge items by their keys.
        form("sets.union(A, B)", "(A.map(x, x) + B).distinct()")
            .when(move |found| !has_scalars(found)),
        form("sets.intersection(A, B)", "A.filter(x, x in B).distinct()"),
        form("sets.difference(A, B)", "A.filter(x, !(x in B)).distinct()"),
        form(
            "sets.symmetricDifference(A, B)",
            "(A.filter(x, !(x in B)) + B.filter(x, !(x in A))).distinct()",
        ),
        form("sets.difference(A, B).all(x, P(x))", "A.filter(x, !(x in B)).all(x, P(x))"),
        form("sets.intersection(A, B).all(x, P(x))", "A.filter(x, x in B).all(x, P(x))"),
        form("L.distinct()", "L.transformList(i, a, !L.exists(j, b, j < i && a == b), a)"),
        form("L.distinct()", "L.transformList(i, a, L.indexOf(a) == i || a != a, a)"),
    ]
}

fn flattening() -> Vec<Rewrite> {
    let form = |from, to: &str| Rewrite::of(from, to).when(holds_lists);
    // No macro adds several items at a time, so this writes out each item's two indexes, and reads
    // them back as one list.
    let by_indexes =
        "L.transformList(i, l, dyn(l.transformList(j, x, '%d.%d '.format([i, j]))).join())
        .join().findAll('[0-9.]+').map(at, L[int(at.find('^[0-9]+'))][int(at.find('[0-9]+$'))])";
    vec![
        form("L.flatten().all(x, P(x))", "L.all(l, l.all(x, P(x)))"),
        form("L.flatten().exists(x, P(x))", "L.exists(l, l.exists(x, P(x)))"),
        form("size(L.flatten())", "L.map(l, size(l)).sum()"),
        form("X in L.flatten()", "L.exists(l, X in l)"),
        form(
            "L.flatten().map(x, K(x)).isUnique()",
            "L.all(l, l.all(a, L.map(m, size(m.filter(b, K(a) == K(b)))).sum() < 2))",
        ),
        form(
            "L.flatten().isUnique()",
            "L.all(l, l.all(a, L.map(m, size(m.filter(b, a == b))).sum() < 2))",
        ),
        form("L.flatten()", by_indexes),
        Rewrite::of(
            "L.flatten()",
            &format!(
                "[L.map(l, type(l) == list ? dyn(l) : [l])].map(ls, {})[0]",
                by_indexes.replace("L.", "ls.").replace("L[", "ls[")
            ),
        )
        .when(|found| !holds_lists(found)),
    ]
}

fn later() -> Vec<Rewrite> {
    let form = Rewrite::of;
    let is_text = |found: &Match| *found.ty("S") == Type::String;
    let is_list = |found: &Match| matches!(found.ty("L"), Type::List(_));
    vec![
        form("M.all(k, v, P(k, v))", "M.all(k, P(k, M[k]))").when(is_map),
        form("M.exists(k, v, P(k, v))", "M.exists(k, P(k, M[k]))").when(is_map),
        form("M.existsOne(k, v, P(k, v))", "M.exists_one(k, P(k, M[k]))").when(is_map),
        form("M.exists_one(k, v, P(k, v))", "M.exists_one(k, P(k, M[k]))").when(is_map),
        form("M.transformList(k, v, P(k, v))", "M.map(k, P(k, M[k]))").when(is_map),
        form("M.transformList(k, v, T(k, v), P(k, v))", "M.map(k, T(k, M[k]), P(k, M[k]))").when(is_map),
        form("L.first()", "L[?0]"),
        form("L.last()", "L[?size(L) - 1]"),
        form("L.unwrapOpt()", "L.map(o, o.hasValue(), o.value())"),
        form("optional.unwrap(L)", "L.map(o, o.hasValue(), o.value())"),
        form("L.includes(X)", "type(L) == list ? dyn(X) in dyn(L) : dyn(L) == X"),
        form("C.isMask()", "C.masked() == C"),
        form("S.reverse()", "dyn(S.split('').reverse()).join()").when(is_text),
        form("S.reverse()", "S.transformList(i, x, S[size(S) - 1 - i])").when(move |it| !is_text(it)),
        form("lists.range(size(L))", "L.transformList(i, x, i)").when(is_list),
        form(
            "L.slice(A, B)",
            // The last branch fails, as `slice` does.
            "0 <= A && A <= B && B <= size(L) ? L.transformList(i, x, A <= i && i < B, x) : [L[-1]]",
        ),
        form("L.sort()", "L.sortBy(x, x)"),
        form(
            "L.sortBy(x, K(x))",
            "[L.transformList(i, a, size(L.transformList(j, b, j < i ? K(b) <= K(a) : K(b) < K(a), j)))]
                .map(ranks, L.transformList(i, x, L[ranks.indexOf(i)]))[0]",
        ),
    ]
}
