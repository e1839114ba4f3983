//! Paths.

use crate::rewrite::{Match, Rewrite};

/// A segment that cleaning keeps.
const NAME: &str = r"(\.?[^./]|\.\.[^/])[^/]*";

/// CEL cannot keep a stack, so this works out the depth after each segment, from how many of its own
/// kind come before it. A name stays unless the depth later falls below its own, and `..` stays where
/// a relative path reaches a new low.
///
/// To a server's estimate, the parts of a `dyn` list have no size, and those of a typed one an endless size.
const CLEANED: &str = "
    [P.findAll('[^/]+').filter(part, part != '.')].map(parts,
        [[parts.transformList(i, part, part == '..', i), parts.transformList(i, part, part != '..', i)]].map(kinds,
            [parts.transformList(i, part,
                part == '..' ? i - 2 * kinds[0].indexOf(i) - 1 : 2 * kinds[1].indexOf(i) + 1 - i)].map(depths,
                [dyn(parts.transformList(i, part,
                    part == '..' ? !P.startsWith('/') && depths[i] < 0 && depths.indexOf(depths[i]) == i
                                 : depths.lastIndexOf(depths[i] - 1) < i,
                    part)).join('/')].map(kept,
                    P.startsWith('/') ? '/' + kept : kept == '' ? '.' : kept)[0])[0])[0])[0]";

fn parent_is(test: fn(&str) -> bool) -> impl Fn(&Match) -> bool {
    move |found| found.get("P").and_then(|parent| parent.as_str()).is_some_and(test)
}

/// Whether it is absolute, and more than the root once it is cleaned.
fn is_folder(parent: &str) -> bool {
    parent.starts_with('/') && kcel_formats::path::clean(parent) != "/"
}

pub(super) fn forms() -> Vec<Rewrite> {
    let form = Rewrite::of;
    let is_clean = format!(r"P.matches(r'^([./]|(\.\./)*\.\.|(/|(\.\./)*){NAME}(/{NAME})*)$')");
    let within = "[path.clean(C)].all(child, [path.clean(P)].all(parent,
        child.startsWith('/') == parent.startsWith('/') && (parent in ['.', '/']
            ? !path.hasBacksteps(child)
            : (child + '/').startsWith(parent + '/') && !path.hasBacksteps(child.substring(size(parent))))))";
    vec![
        form("path.isAbs(P)", "P.startsWith('/')"),
        form("path.hasBacksteps(P)", "('/' + P + '/').contains('/../')"),
        form("path.isClean(P)", &is_clean),
        form("path.clean(P) == P", &is_clean),
        form("P == path.clean(P)", &is_clean),
        form("path.clean(P)", CLEANED),
        form(
            "path.base(P)",
            "P == '' ? '.' : P.matches('^/+$') ? '/' : P.find('[^/]+/*$').find('[^/]+')",
        ),
        form("path.ext(P)", r"P.find(r'\.[^./]*$')"),
        form("path.dir(P)", "path.clean(P.find('(?s)^.*/'))"),
        form(
            "path.join(L)",
            "[dyn(L.filter(part, part != '')).join('/')].map(whole, whole == '' ? '' : path.clean(whole))[0]",
        ),
        form("path.isWithin(C, '/')", "C.startsWith('/')"),
        form("path.isWithin(C, P)", "(path.clean(C) + '/').startsWith(path.clean(P) + '/')")
            .when(parent_is(is_folder)),
        form("path.isWithin(C, P)", within).when(|found| !parent_is(is_folder)(found)),
    ]
}
