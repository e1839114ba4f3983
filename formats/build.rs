//! Writes Go's Unicode classes as tables. Looking them up in regex-syntax at run time would bring
//! its parser and all its property names along, which is 5% of the browser's first download.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use regex_syntax::hir::{Class, ClassUnicode, HirKind};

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
    let assigned = pairs(UNICODE_15)?;
    let printable = pairs(&format!(r"[[\pL\pM\pN\pP\pS]&&{UNICODE_15}]"))?;
    let tables = format!(
        "pub(crate) const NAMED: &[(&str, &str)] = &{named:?};\n\
         pub(crate) const ASSIGNED: &str = {assigned:?};\n\
         pub(crate) const PRINTABLE: &str = {printable:?};\n"
    );
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("unicode.rs"), tables)?)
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
