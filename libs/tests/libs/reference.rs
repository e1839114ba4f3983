//! The manual's examples. docs/functions.md is made from the definitions, and
//! `KCEL_UPDATE_DOCS=1` rewrites it.

use std::fmt::Write;
use std::{env, fs};

use kcel_parser::{MACROS, operators};
use kcel_runtime::{Availability, Library, Overload};
use kcel_value::Release;

use crate::support::{answer, repository};

const INTRODUCTION: &str = "\
# Functions

Every operator, macro and function, by library. [expressions.md](expressions.md) describes the
language, the releases and the costs. A library marked as an addition is in no Kubernetes release.

`T`, `K` and `V` stand for any type. In each example, the two sides of `→` are equal.

This page is generated: change the definitions in `libs/src`, then run
`KCEL_UPDATE_DOCS=1 cargo test -p kcel-libs reference`.
";

fn libraries() -> Vec<Library> {
    kcel_libs::libraries(Release::LATEST)
}

#[test]
fn every_overload_has_help_and_a_true_example() {
    let environment = kcel_libs::environment(Release::LATEST, true);
    let mut wrong = Vec::new();
    for overload in libraries().iter().flat_map(|library| &library.overloads) {
        let signature = &overload.signature;
        if overload.doc.is_empty() {
            wrong.push(format!("{signature:?} has no help"));
        }
        match overload.example {
            // What needs the host's authorizer has no example that could run here.
            None if signature.to_string().contains("kubernetes.authorization") => {}
            None => wrong.push(format!("{signature:?} has no example")),
            Some(example) => {
                let (left, right) = (example.expression, example.result);
                if answer(&environment, &equation(left, right)) != "true" {
                    wrong.push(format!("{left} gives {}, not {right}", answer(&environment, left)));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// There, `` `A` → `B` `` says that A equals B, and `` `A` fails with `TEXT` `` that its error has TEXT.
#[test]
fn the_examples_of_the_language_page_hold() {
    let environment = kcel_libs::environment(Release::DEFAULT, false);
    let page = fs::read_to_string(repository("docs/expressions.md")).unwrap().replace("\\|", "|");
    let mut count = 0;
    for spans in page.split('`').collect::<Vec<_>>().windows(3) {
        match *spans {
            [left, " → ", right] => {
                assert_eq!(answer(&environment, &equation(left, right)), "true", "{left}");
            }
            [source, " fails with ", text] => {
                let error = answer(&environment, source);
                assert!(error.contains(text), "{source} gives {error}");
            }
            _ => continue,
        }
        count += 1;
    }
    assert_eq!(count, page.matches('→').count() + page.matches("fails with").count());
}

fn equation(left: &str, right: &str) -> String {
    format!("({left}) == ({right}) && type({left}) == type({right})")
}

#[test]
fn the_page_is_up_to_date() {
    let (path, page) = (repository("docs/functions.md"), page().unwrap());
    if env::var_os("KCEL_UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let is_current = fs::read_to_string(&path).unwrap() == page;
    assert!(is_current, "docs/functions.md is stale: run this test with KCEL_UPDATE_DOCS=1");
}

fn page() -> Result<String, std::fmt::Error> {
    let mut libraries = libraries();
    libraries.sort_by_key(|library| library.availability == Availability::Addition);
    let mut page = format!("{INTRODUCTION}\n| Library | Since |\n|---|---|\n");
    for Library { name, availability, .. } in &libraries {
        let anchor = name.to_lowercase().replace(' ', "-").replace(['.', '\'', ','], "");
        writeln!(page, "| [{name}](#{anchor}) | {} |", since(*availability))?;
    }
    for library in &libraries {
        writeln!(page, "\n## {}\n\n{}", library.name, library.doc)?;
        let macros = MACROS.iter().filter(|definition| library.syntax.contains(definition.syntax));
        for (index, definition) in macros.enumerate() {
            let heading = if index == 0 { "\n| Macro | Meaning |\n|---|---|\n" } else { "" };
            writeln!(page, "{heading}| {} | {} |", code(definition.usage), definition.help)?;
        }
        let shown: Vec<_> =
            library.overloads.iter().filter(|overload| !is_helper(overload)).collect();
        if !shown.is_empty() {
            writeln!(page, "\n| Overloads | Meaning | Example |\n|---|---|---|")?;
        }
        for family in families(&shown) {
            row(&mut page, &family, library.availability)?;
        }
    }
    Ok(page)
}

/// Whether only a macro can call it.
fn is_helper(overload: &Overload) -> bool {
    overload.signature.function.contains('@') && overload.signature.function != operators::IN
}

/// The overloads that share a name and a meaning, in the order of the first of each.
fn families<'a>(overloads: &[&'a Overload]) -> Vec<Vec<&'a Overload>> {
    let key = |overload: &'a Overload| {
        (&overload.signature.function, &overload.doc, overload.availability)
    };
    let mut families: Vec<Vec<&Overload>> = Vec::new();
    for &overload in overloads {
        match families.iter_mut().find(|family| key(family[0]) == key(overload)) {
            Some(family) => family.push(overload),
            None => families.push(vec![overload]),
        }
    }
    families
}

fn row(page: &mut String, family: &[&Overload], usual: Availability) -> std::fmt::Result {
    let signatures: Vec<_> =
        family.iter().map(|overload| code(&overload.signature.to_string())).collect();
    let note = match family[0].availability.filter(|&availability| availability != usual) {
        Some(Availability::Addition) => " An addition.".into(),
        Some(availability) => format!(" Since {}.", since(availability)),
        None => String::new(),
    };
    let example = family[0].example.map_or(String::new(), |example| {
        format!("{} → {}", code(example.expression), code(example.result))
    });
    let cells = [signatures.join("<br>"), format!("{}{note}", family[0].doc), example];
    writeln!(page, "| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

fn code(text: &str) -> String {
    format!("`{text}`")
}

fn since(availability: Availability) -> String {
    match availability {
        Availability::Always => "always".into(),
        Availability::Since(release) => release.to_string(),
        Availability::Addition => "an addition".into(),
    }
}
