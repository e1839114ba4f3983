//! The library's help speaks of settings. Here they get the names of their flags.

/// A phrase of the library, and the same for the command line.
const FLAGS: [(&str, &str); 4] = [
    ("export it into the kind's CRD", "give the kind's CRD too, and pass --into-crds"),
    ("turn on extensions", "pass --extensions"),
    ("among the rules", "with --rules"),
    ("pass over unknown kinds", "pass over such kinds with --unknown-kinds=ignore"),
];

pub fn with_flags(help: &str) -> String {
    FLAGS.iter().fold(help.to_owned(), |help, (setting, flag)| help.replace(setting, flag))
}
