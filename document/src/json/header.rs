use std::borrow::Cow;

use super::error::{Malformed, SyntaxError};
use super::reader::{Kind, Reader};

/// What identifies an object. A field that is absent, or is not a string, is empty.
///
/// Reading stops as soon as the answer is known, so the rest of the text is not checked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header<'a> {
    pub api_version: Cow<'a, str>,
    pub kind: Cow<'a, str>,
    pub namespace: Cow<'a, str>,
    pub name: Cow<'a, str>,
}

impl<'a> Header<'a> {
    /// Reads `apiVersion` and `kind` only.
    #[inline]
    pub fn of_type(json: &'a str) -> Result<Self, SyntaxError> {
        Self::read(json, false)
    }

    /// Reads `apiVersion`, `kind`, `metadata.namespace` and `metadata.name`.
    #[inline]
    pub fn of_object(json: &'a str) -> Result<Self, SyntaxError> {
        Self::read(json, true)
    }

    /// The API group (empty for the core group) and the version.
    pub fn group_version(&self) -> (&str, &str) {
        self.api_version.split_once('/').unwrap_or(("", &self.api_version))
    }

    /// A copy that does not borrow the text.
    pub fn into_owned(self) -> Header<'static> {
        let own = |text: Cow<'_, str>| Cow::Owned(text.into_owned());
        Header {
            api_version: own(self.api_version),
            kind: own(self.kind),
            namespace: own(self.namespace),
            name: own(self.name),
        }
    }

    fn read(json: &'a str, with_metadata: bool) -> Result<Self, SyntaxError> {
        let mut reader = Reader::new(json);
        let mut header = Self::default();
        header.fill(&mut reader, with_metadata).map_err(|Malformed| reader.error())?;
        Ok(header)
    }

    fn fill(&mut self, reader: &mut Reader<'a>, mut needs_metadata: bool) -> Result<(), Malformed> {
        let mut more = reader.begin_object()?;
        while more {
            match &*reader.key_cow()? {
                "apiVersion" => self.api_version = text(reader)?,
                "kind" => self.kind = text(reader)?,
                "metadata" if needs_metadata && reader.peek()? == Kind::Object => {
                    needs_metadata = false;
                    self.fill_metadata(reader)?;
                }
                _ => reader.skip()?,
            }
            more = (needs_metadata || !self.has_type()) && reader.more_members()?;
        }
        Ok(())
    }

    fn fill_metadata(&mut self, reader: &mut Reader<'a>) -> Result<(), Malformed> {
        let mut more = reader.begin_object()?;
        while more {
            match &*reader.key_cow()? {
                "namespace" => self.namespace = text(reader)?,
                "name" => self.name = text(reader)?,
                _ => reader.skip()?,
            }
            let complete = self.has_type() && !self.name.is_empty() && !self.namespace.is_empty();
            more = !complete && reader.more_members()?;
        }
        Ok(())
    }

    fn has_type(&self) -> bool {
        !self.api_version.is_empty() && !self.kind.is_empty()
    }
}

#[inline]
fn text<'a>(reader: &mut Reader<'a>) -> Result<Cow<'a, str>, Malformed> {
    if reader.peek()? == Kind::String {
        reader.string_cow()
    } else {
        reader.skip().map(|()| Cow::Borrowed(""))
    }
}
