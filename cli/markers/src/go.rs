//! The declarations of types in a file of Go. As gofmt leaves it, each field starts a line.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use kcel_ide::Text;

use crate::marker::Marker;

/// Of structs in structs, and of the brackets before a type.
const MAX_DEPTH: usize = 32;

pub struct File {
    pub text: Text,
    /// The value of `+groupName`.
    pub group: Option<String>,
    /// Paths, by the names that the file uses.
    pub imports: HashMap<String, String>,
    pub types: HashMap<String, Arc<Declaration>>,
}

/// A named type, or a field.
pub struct Declaration {
    /// Of its name; for an embedded field, of its type.
    pub name: Range<usize>,
    /// The first byte of its line that is not blank.
    pub start: usize,
    pub markers: Vec<Marker>,
    pub ty: Type,
    /// A field's tag, such as `name,omitempty`.
    pub json: Option<String>,
}

/// A pointer is what it points to.
pub enum Type {
    /// Such as `string` or `metav1.Time`.
    Named(String),
    List(Box<Self>),
    Map(Box<Self>),
    Struct(Vec<Arc<Declaration>>),
}

impl File {
    pub fn read(text: Text) -> Self {
        let mut reader = Reader { content: text.content(), next: 0, group: None };
        let (mut imports, mut types, mut opened) = (HashMap::new(), HashMap::new(), None);
        while let Some(line) = reader.line() {
            // What is indented outside a group belongs to a function.
            let is_outermost = text.line_around(line.start).start == line.start;
            let keyword = line.code.split_once(' ').filter(|_| is_outermost);
            let (keyword, rest) = keyword.unwrap_or((opened.unwrap_or_default(), line.code));
            match (keyword, rest) {
                (_, "(") => opened = Some(keyword),
                (_, ")") => opened = None,
                ("import", _) => imports.extend(import(rest)),
                ("type", _) => {
                    let declaration = reader.declaration(line, rest, 0);
                    let name = text.content()[declaration.name.clone()].to_owned();
                    types.insert(name, Arc::new(declaration));
                }
                _ => {}
            }
        }
        let group = reader.group.map(str::to_owned);
        Self { text, group, imports, types }
    }
}

fn import(spec: &str) -> Option<(String, String)> {
    let (name, path) = spec.strip_suffix('"')?.split_once('"')?;
    let name = if name.is_empty() { path.rsplit('/').next()? } else { name.trim() };
    Some((name.to_owned(), path.to_owned()))
}

struct Line<'t> {
    /// Without blanks at its ends, and without a comment.
    code: &'t str,
    start: usize,
    markers: Vec<Marker>,
}

struct Reader<'t> {
    content: &'t str,
    next: usize,
    group: Option<&'t str>,
}

impl<'t> Reader<'t> {
    /// The next that has code. As with controller-gen, its markers are those of its doc comment and
    /// of the nearest comment that a blank line sets apart.
    fn line(&mut self) -> Option<Line<'t>> {
        let (mut apart, mut markers, mut in_comment) = (Vec::new(), Vec::new(), false);
        loop {
            let whole = self.content[self.next..].split_inclusive('\n').next()?;
            let (line, start) = (whole.trim(), self.next + whole.len() - whole.trim_start().len());
            self.next += whole.len();
            if let Some(comment) = line.strip_prefix("//") {
                in_comment = true;
                self.group = self.group.or(comment.trim().strip_prefix("+groupName="));
                markers.extend(Marker::read(comment, start + 2));
            } else if line.starts_with("/*") {
                let length = self.content[start..].find("*/").map(|end| end + 2);
                self.next = length.map_or(self.content.len(), |length| start + length);
            } else if !line.is_empty() {
                apart.append(&mut markers);
                return Some(Line { code: without_comment(line), start, markers: apart });
            } else if std::mem::take(&mut in_comment) {
                apart = std::mem::take(&mut markers);
            }
        }
    }

    /// `code` is the end of the line: a name, a type and a tag, of which a field may lack the first.
    fn declaration(&mut self, line: Line<'t>, code: &'t str, depth: usize) -> Declaration {
        let start = line.start + line.code.len() - code.len();
        let (code, mut tag) = code.split_once('`').unwrap_or((code, ""));
        let name = code.split([' ', '\t']).next().unwrap_or_default();
        let written = code[name.len()..].trim().trim_start_matches("= ");
        let mut fields = Vec::new();
        if written.ends_with("struct {") && depth < MAX_DEPTH {
            while let Some(line) = self.line() {
                let code = line.code;
                if code.starts_with('}') {
                    tag = code;
                    break;
                }
                fields.push(Arc::new(self.declaration(line, code, depth + 1)));
            }
        }
        let json = tag.split_once("json:\"").and_then(|(_, rest)| rest.split('"').next());
        Declaration {
            name: start..start + name.len(),
            start: line.start,
            markers: line.markers,
            ty: Type::read(if written.is_empty() { name } else { written }, fields, 0),
            json: json.map(str::to_owned),
        }
    }
}

fn without_comment(line: &str) -> &str {
    let is_outside =
        |&(at, _): &(usize, _)| line[..at].matches(['"', '`']).count().is_multiple_of(2);
    line.match_indices("//")
        .take(MAX_DEPTH)
        .find(is_outside)
        .map_or(line, |(at, _)| line[..at].trim_end())
}

impl Type {
    /// `fields` are those of the struct that the text opens, if it does.
    fn read(text: &str, fields: Vec<Arc<Declaration>>, depth: usize) -> Self {
        let text = text.trim_start_matches('*');
        match text.split_once(']').filter(|_| depth < MAX_DEPTH) {
            Some(("[", "byte")) => Self::Named(text.to_owned()),
            Some((open, inner)) if open.starts_with('[') || open.starts_with("map[") => {
                let inner = Box::new(Self::read(inner, fields, depth + 1));
                if open.starts_with('[') { Self::List(inner) } else { Self::Map(inner) }
            }
            _ if text.starts_with("struct {") || text.starts_with("struct{") => {
                Self::Struct(fields)
            }
            _ => Self::Named(text.to_owned()),
        }
    }
}
