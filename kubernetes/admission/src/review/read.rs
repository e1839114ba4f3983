//! Reads a review in one pass, leaving its objects as text.

use kcel_document::json::{Kind, Malformed, Reader};
use kcel_value::Arena;

use super::{API_VERSION, KIND};
use crate::attributes::{Attributes, Operation, Origin, Qualified, User};

/// The reply has to repeat it whole. The server's are UUIDs.
const MAX_UID_BYTES: usize = 1024;

/// A review's `request`.
#[derive(Clone, Copy, Default)]
pub struct Review<'a> {
    pub uid: &'a str,
    /// What the objects are.
    pub kind: Qualified<'a>,
    pub attributes: Attributes<'a>,
}

/// Why bytes are no review. No text here quotes the input, so it is fit for a log.
enum Refusal {
    Malformed,
    /// A field, and what it should be.
    Expected(&'static str, &'static str),
}

impl From<Malformed> for Refusal {
    fn from(_: Malformed) -> Self {
        Self::Malformed
    }
}

impl<'a> Review<'a> {
    /// The error says what is wrong and where, and quotes nothing from `body`.
    pub fn read(body: &'a [u8], arena: &'a Arena) -> Result<Self, String> {
        let text = str::from_utf8(body)
            .map_err(|error| format!("invalid UTF-8 at byte {}", error.valid_up_to()))?;
        let mut parser = Parser { reader: Reader::new(text), arena };
        parser.review().map_err(|refusal| match refusal {
            Refusal::Malformed => {
                format!("invalid JSON at byte {}", parser.reader.error().offset())
            }
            Refusal::Expected(field, wanted) => format!("{field} must be {wanted}"),
        })
    }
}

struct Parser<'a> {
    reader: Reader<'a>,
    arena: &'a Arena,
}

impl<'a> Parser<'a> {
    fn review(&mut self) -> Result<Review<'a>, Refusal> {
        let (mut api_version, mut kind, mut review) = ("", "", None);
        self.members("the body", |this, key| {
            match key {
                "apiVersion" => api_version = this.text("apiVersion")?,
                "kind" => kind = this.text("kind")?,
                "request" => review = Some(this.request()?),
                _ => this.reader.skip()?,
            }
            Ok(())
        })?;
        self.reader.end()?;
        expect(kind == KIND, "kind", KIND)?;
        expect(api_version == API_VERSION, "apiVersion", API_VERSION)?;
        review.ok_or(Refusal::Expected("request", "an object"))
    }

    fn request(&mut self) -> Result<Review<'a>, Refusal> {
        let mut found =
            Attributes { origin: Origin::Cluster, user: User::Info("{}"), ..Attributes::default() };
        let (mut uid, mut operation) = ("", "");
        let [mut kind, mut resource] = [Qualified::default(); 2];
        self.members("request", |this, key| {
            match key {
                "uid" => uid = this.text("request.uid")?,
                "kind" => kind = this.qualified("request.kind", "kind")?,
                "resource" => resource = this.qualified("request.resource", "resource")?,
                "requestKind" => found.kind = this.qualified("request.requestKind", "kind")?,
                "requestResource" => {
                    found.resource = this.qualified("request.requestResource", "resource")?
                }
                "subResource" => found.subresource = this.text("request.subResource")?,
                "name" => found.name = this.text("request.name")?,
                "namespace" => found.namespace = this.text("request.namespace")?,
                "operation" => operation = this.text("request.operation")?,
                "userInfo" => found.user = User::Info(this.reader.raw()?),
                "object" => found.object = Some(this.reader.raw()?),
                "oldObject" => found.old = Some(this.reader.raw()?),
                "options" => found.options = Some(this.reader.raw()?),
                "dryRun" => {
                    expect(this.reader.peek()? == Kind::Bool, "request.dryRun", "a boolean")?;
                    found.dry_run = this.reader.bool()?;
                }
                _ => this.reader.skip()?,
            }
            Ok(())
        })?;
        expect(!uid.is_empty(), "request.uid", "set")?;
        expect(uid.len() <= MAX_UID_BYTES, "request.uid", "at most 1,024 bytes")?;
        expect(!kind.name.is_empty(), "request.kind", "set")?;
        expect(!resource.name.is_empty(), "request.resource", "set")?;
        found.operation = (Operation::ALL.into_iter().find(|one| one.as_str() == operation))
            .ok_or(Refusal::Expected("request.operation", "CREATE, UPDATE, DELETE or CONNECT"))?;
        if found.kind.name.is_empty() || found.resource.name.is_empty() {
            (found.kind, found.resource) = (kind, resource);
        }
        found.converted =
            ((kind, resource) != (found.kind, found.resource)).then_some((kind, resource));
        Ok(Review { uid, kind, attributes: found })
    }

    fn qualified(&mut self, field: &'static str, name: &str) -> Result<Qualified<'a>, Refusal> {
        let mut found = Qualified::default();
        self.members(field, |this, key| {
            let part = match key {
                "group" => &mut found.group,
                "version" => &mut found.version,
                _ if key == name => &mut found.name,
                _ => return Ok(this.reader.skip()?),
            };
            expect(this.reader.peek()? == Kind::String, field, "an object of strings")?;
            *part = this.reader.string(this.arena)?;
            Ok(())
        })?;
        Ok(found)
    }

    /// Has `member` read the value of each key. A null is as good as absent.
    fn members(
        &mut self,
        field: &'static str,
        mut member: impl FnMut(&mut Self, &'a str) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        expect(self.reader.peek()? == Kind::Object, field, "an object")?;
        let mut more = self.reader.begin_object()?;
        while more {
            let key = self.reader.key(self.arena)?;
            match self.reader.peek()? {
                Kind::Null => self.reader.null()?,
                _ => member(self, key)?,
            }
            more = self.reader.more_members()?;
        }
        Ok(())
    }

    fn text(&mut self, field: &'static str) -> Result<&'a str, Refusal> {
        expect(self.reader.peek()? == Kind::String, field, "a string")?;
        Ok(self.reader.string(self.arena)?)
    }
}

fn expect(holds: bool, field: &'static str, wanted: &'static str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::Expected(field, wanted)) }
}
