//! Writes Go's Unicode classes and cases as tables. Looking them up in regex-syntax at run time would
//! bring its parser and its larger tables along, which is 7% of the browser's first download.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// Each with its other names.
const CATEGORIES: &str = "\
    ascii assigned c/other cc/cntrl/control cf/format cn/unassigned co/privateuse l/letter \
    lc/casedletter ll/lowercaseletter lm/modifierletter lo/otherletter lt/titlecaseletter \
    lu/uppercaseletter m/mark/combiningmark mc/spacingmark me/enclosingmark mn/nonspacingmark \
    n/number nd/digit/decimalnumber nl/letternumber no/othernumber p/punct/punctuation \
    pc/connectorpunctuation pd/dashpunctuation pe/closepunctuation pf/finalpunctuation \
    pi/initialpunctuation po/otherpunctuation ps/openpunctuation s/symbol sc/currencysymbol \
    sk/modifiersymbol sm/mathsymbol so/othersymbol z/separator zl/lineseparator \
    zp/paragraphseparator zs/spaceseparator";

/// The scripts that Go can name. Its `canonicalName` drops underscores and inner capitals before
/// looking in a table that has them, so `Old_Italic` and its like cannot be reached.
const SCRIPTS: &str = "\
    adlam ahom arabic armenian avestan balinese bamum batak bengali bhaiksuki bopomofo brahmi \
    braille buginese buhid carian chakma cham cherokee chorasmian common coptic cuneiform \
    cypriot cyrillic deseret devanagari dogra duployan elbasan elymaic ethiopic georgian \
    glagolitic gothic grantha greek gujarati gurmukhi han hangul hanunoo hatran hebrew hiragana \
    inherited javanese kaithi kannada katakana kawi kharoshthi khmer khojki khudawadi lao latin \
    lepcha limbu lisu lycian lydian mahajani makasar malayalam mandaic manichaean marchen \
    medefaidrin miao modi mongolian mro multani myanmar nabataean nandinagari newa nko nushu \
    ogham oriya osage osmanya palmyrene phoenician rejang runic samaritan saurashtra sharada \
    shavian siddham sinhala sogdian soyombo sundanese syriac tagalog tagbanwa takri tamil \
    tangsa tangut telugu thaana thai tibetan tifinagh tirhuta toto ugaritic vai vithkuqi wancho \
    yezidi yi";

/// Go's tables are Unicode 15.0 and regex-syntax's are newer, so classes are cut down to this.
const UNICODE_15: &str = r"\p{age=15.0}";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut named = Vec::new();
    for (property, all) in [("gc", CATEGORIES), ("sc", SCRIPTS)] {
        for names in all.split(' ') {
            let name = names.split('/').next().unwrap_or_default();
            let class = format!(r"[\p{{{property}={name}}}&&{UNICODE_15}]");
            let class = match name {
                "c" | "cn" => format!("[{class}[^{UNICODE_15}]]"),
                // The one character whose category has changed since.
                "mn" => format!(r"[{class}\x{{1171e}}]"),
                "mc" => format!(r"[{class}--\x{{1171e}}]"),
                _ => class,
            };
            named.push((names, pairs(&class)?));
        }
    }
    let printable = pairs(&format!(r"[[\pL\pM\pN\pP\pS]&&{UNICODE_15}]"))?;
    let cases = other_cases()?;
    let tables = format!(
        "pub(crate) const NAMED: &[(&str, &str)] = &{named:?};\n\
         pub(crate) const OTHER_CASES: &[(u32, u32, u8, i32)] = &{cases:?};\n\
         pub(crate) const PRINTABLE: &str = {printable:?};\n"
    );
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("unicode.rs"), tables)?)
}

/// In order: a first and a last character, the step between them, and how far another case of each is.
fn other_cases() -> Result<Vec<(u32, u32, u8, i32)>> {
    // The last ones were paired in 15.1.
    let class = format!(
        r"[{UNICODE_15}&&[\p{{lc}}\x{{345}}Ⅰ-ⅿⒶ-ⓩ]--[\x{{390}}\x{{3b0}}\x{{1fd3}}\x{{1fe3}}\x{{fb05}}\x{{fb06}}]]"
    );
    let HirKind::Class(Class::Unicode(cased)) = regex_syntax::parse(&class)?.into_kind() else {
        return Err(format!("{class} is no class").into());
    };
    let each =
        |class: &ClassUnicode| Vec::from_iter(class.iter().flat_map(|it| it.start()..=it.end()));
    let mut runs: Vec<(u32, u32, u8, i32)> = Vec::new();
    for letter in each(&cased) {
        let mut cases = ClassUnicode::new([ClassUnicodeRange::new(letter, letter)]);
        cases.case_fold_simple();
        cases.intersect(&cased);
        for other in each(&cases).into_iter().filter(|&other| other != letter) {
            let (code, distance) = (u32::from(letter), other as i32 - letter as i32);
            match runs.iter_mut().rfind(|run| run.3 == distance) {
                Some((first, last, step, _))
                    if code - *last == u32::from(*step) || first == last && code - *last == 2 =>
                {
                    (*step, *last) = ((code - *last) as u8, code);
                }
                _ => runs.push((code, code, 1, distance)),
            }
        }
    }
    Ok(runs)
}

/// The first and the last character of each range, in turn.
fn pairs(class: &str) -> Result<String> {
    let ends = |class: ClassUnicode| class.iter().flat_map(|it| [it.start(), it.end()]).collect();
    match regex_syntax::parse(class)?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Ok(ends(class)),
        HirKind::Literal(only) => Ok(str::from_utf8(&only.0)?.repeat(2)),
        _ => Err(format!("{class} is no class").into()),
    }
}
