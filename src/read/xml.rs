//! One XML tree for all readers, in which everything knows where it was written.
//!
//! Names are matched without their prefix. Only XML's own entities are decoded: those that a
//! DOCTYPE declares are never expanded.

use std::borrow::Cow;
use std::ops::Range;

use quick_xml::Reader;
use quick_xml::errors::{Error, SyntaxError};
use quick_xml::events::Event;
use quick_xml::events::attributes::{AttrError, Attributes};

use super::{ReadError, TextFile, limits};
use crate::model::{Located, Sources, Span};

const RAW_LESS_THAN: &str = "write `&lt;` for `<` in a condition or a text";

#[derive(Clone, Debug)]
pub struct Element<'a> {
    pub name: &'a str,
    /// The name in the start tag.
    pub span: Span,
    /// Without the namespace declarations.
    pub attributes: Vec<Attribute<'a>>,
    /// In order. Text that comments or CDATA sections break up is one node.
    pub nodes: Vec<Node<'a>>,
}

#[derive(Clone, Debug)]
pub struct Attribute<'a> {
    pub prefix: &'a str,
    pub name: &'a str,
    /// The attribute's name.
    pub span: Span,
    /// Line breaks are kept as they were written.
    pub value: Located<'a>,
}

#[derive(Clone, Debug)]
pub enum Node<'a> {
    Element(Element<'a>),
    Text(Located<'a>),
}

impl<'a> Element<'a> {
    /// One without a prefix wins over another program's attribute of the same name.
    pub fn attribute(&self, name: &str) -> Option<&Located<'a>> {
        let named = self.attributes.iter().filter(|attribute| attribute.name == name);
        named.min_by_key(|found| !found.prefix.is_empty()).map(|found| &found.value)
    }

    /// An attribute's text.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|value| &*value.text)
    }

    pub fn elements(&self) -> impl DoubleEndedIterator<Item = &Self> + Clone {
        self.nodes.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn children<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Self> + Clone {
        self.elements().filter(move |element| element.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.elements().find(|element| element.name == name)
    }

    /// This element and all inside it, in document order.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let element = pending.pop()?;
            pending.extend(element.elements().rev());
            Some(element)
        })
    }

    /// The first text directly inside: all of it, if there are no child elements.
    pub fn located(&self) -> Option<&Located<'a>> {
        self.nodes.iter().find_map(|node| match node {
            Node::Text(text) => Some(text),
            Node::Element(_) => None,
        })
    }

    /// [`Element::located`] without the space around it; empty if there is none.
    pub fn text(&self) -> &str {
        self.located().map_or("", |located| located.text.trim())
    }

    /// All text inside, at any depth.
    pub fn deep_text(&self) -> String {
        let text = self.nodes.iter().map(|node| match node {
            Node::Text(text) => Cow::Borrowed(&*text.text),
            Node::Element(element) => element.deep_text().into(),
        });
        text.collect()
    }
}

/// The root element of a file that is one of `sources`.
pub fn parse<'a>(file: &'a TextFile, sources: &Sources) -> Result<Element<'a>, ReadError> {
    if let Some(at) = memchr::memchr_iter(b'<', file.text.as_bytes()).nth(limits::TAGS) {
        let cause = limits::over(format!("this file has more than {} tags", limits::TAGS));
        return Err(ReadError::at(sources, file.span(at..at), cause));
    }
    Parser { file, sources, open: Vec::new(), nodes: Vec::new() }.document()
}

struct Parser<'a, 's> {
    file: &'a TextFile,
    sources: &'s Sources,
    /// Elements that are not closed yet, each with the position of its first node in `nodes`.
    open: Vec<(Element<'a>, usize)>,
    nodes: Vec<Node<'a>>,
}

impl<'a> Parser<'a, '_> {
    fn document(mut self) -> Result<Element<'a>, ReadError> {
        let mut reader = Reader::from_str(&self.file.text);
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        config.allow_dangling_amp = true;
        // Where the text starts that has not been added yet.
        let mut text_start = 0;
        loop {
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|error| self.syntax_error(start, &error))?;
            if matches!(event, Event::Text(_) | Event::GeneralRef(_)) {
                continue;
            }
            if text_start < start {
                self.add_text(self.decode(text_start..start)?);
            }
            let end = reader.buffer_position() as usize;
            text_start = end;
            match event {
                Event::Start(tag) => {
                    let element = self.start_tag(start + 1..end - 1, tag.name().0.len())?;
                    self.open.push((element, self.nodes.len()));
                }
                Event::Empty(tag) => {
                    let element = self.start_tag(start + 1..end - 2, tag.name().0.len())?;
                    self.nodes.push(Node::Element(element));
                }
                Event::End(tag) => self.end_tag(tag.name().0, start..end)?,
                Event::CData(_) => {
                    self.add_text(self.verbatim(start + "<![CDATA[".len()..end - "]]>".len()));
                }
                Event::Eof => return self.root(),
                _ => {}
            }
        }
    }

    fn root(mut self) -> Result<Element<'a>, ReadError> {
        if let Some((element, _)) = self.open.last() {
            let name = self.sources.text(element.span);
            return Err(self
                .error(element.span.range(), format!("`<{name}>` is never closed"))
                .help(format!("add `</{name}>`; or was the file cut short?")));
        }
        let mut root = None;
        for node in std::mem::take(&mut self.nodes) {
            match node {
                Node::Text(text) if text.text.trim().is_empty() => {}
                Node::Element(element) if root.is_none() => root = Some(element),
                Node::Text(Located { span, .. }) | Node::Element(Element { span, .. }) => {
                    return Err(
                        self.error(span.range(), "this is outside the file's one root element")
                    );
                }
            }
        }
        root.ok_or_else(|| self.error(0..0, "this file has no XML elements"))
    }

    /// `inside` is what stands between `<` and `>` or `/>`.
    fn start_tag(
        &self,
        inside: Range<usize>,
        name_length: usize,
    ) -> Result<Element<'a>, ReadError> {
        let tag = &self.file.text[inside.clone()];
        let written = &tag[..name_length];
        if !is_name(written) {
            return Err(self.raw_less_than(inside.start - 1));
        }
        if self.open.len() >= limits::NESTING {
            let cause = format!("elements are nested more than {} deep", limits::NESTING);
            return Err(self.error(self.place_of(written), limits::over(cause)));
        }
        let mut attributes = Vec::new();
        for attribute in Attributes::new(tag, name_length) {
            let attribute = attribute.map_err(|error| self.attribute_error(&inside, &error))?;
            let (key, value) = (self.place_of(attribute.key.0), self.place_of(&attribute.value));
            if let Some(at) = attribute.value.find('<') {
                return Err(self.raw_less_than(value.start + at).help(format!(
                    "{RAW_LESS_THAN}; or is the closing quote of `{}` missing?",
                    attribute.key.0
                )));
            }
            let (prefix, name) = split_prefix(attribute.key.0);
            if prefix != "xmlns" && name != "xmlns" {
                let (span, value) = (self.file.span(key), self.decode(value)?);
                attributes.push(Attribute { prefix, name, span, value });
            }
        }
        let (_, name) = split_prefix(written);
        let span = self.file.span(self.place_of(written));
        Ok(Element { name, span, attributes, nodes: Vec::new() })
    }

    fn end_tag(&mut self, name: &str, place: Range<usize>) -> Result<(), ReadError> {
        let Some((mut element, first)) = self.open.pop() else {
            return Err(self.error(place, format!("`</{name}>` closes nothing")));
        };
        let opened = &self.file.text[element.span.range()];
        if opened != name {
            let (line, _) = self.sources.get(self.file.source).line_at(element.span.start as usize);
            let cause = format!("found `</{name}>`, but `<{opened}>` of line {line} is still open");
            return Err(self
                .error(place, cause)
                .help(format!("close it with `</{opened}>`, or end its start tag with `/>`")));
        }
        element.nodes = self.nodes.drain(first..).collect();
        self.nodes.push(Node::Element(element));
        Ok(())
    }

    fn add_text(&mut self, text: Located<'a>) {
        let first = self.open.last().map_or(0, |&(_, first)| first);
        match self.nodes[first..].last_mut() {
            Some(Node::Text(before)) => before.append(&text),
            _ => self.nodes.push(Node::Text(text)),
        }
    }

    fn verbatim(&self, place: Range<usize>) -> Located<'a> {
        Located::new(&self.file.text[place.clone()], self.file.span(place))
    }

    /// Decodes entities, and Windows line ends.
    fn decode(&self, place: Range<usize>) -> Result<Located<'a>, ReadError> {
        let text = &self.file.text[..place.end];
        let plain_until = |from: usize| {
            let special = text.as_bytes()[from..].iter().position(|b| matches!(b, b'&' | b'\r'));
            special.map_or(place.end, |offset| from + offset)
        };
        let mut at = plain_until(place.start);
        let mut decoded = self.verbatim(place.start..at);
        while at < place.end {
            let (meaning, length) = match &text[at..] {
                rest if rest.starts_with("\r\n") => ("\n".into(), 2),
                rest if rest.starts_with('\r') => ("\n".into(), 1),
                rest => self.entity(rest)?,
            };
            decoded.push(&meaning, self.file.span(at..at + length));
            let plain = at + length..plain_until(at + length);
            at = plain.end;
            decoded.push(&text[plain.clone()], self.file.span(plain));
        }
        Ok(decoded)
    }

    /// The meaning and length of the entity that `rest` starts with.
    fn entity(&self, rest: &'a str) -> Result<(Cow<'a, str>, usize), ReadError> {
        let after_name = rest[1..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '#');
        if !after_name.starts_with(';') {
            return Err(self
                .error(self.place_of(&rest[..1]), "XML does not allow a bare `&`")
                .help("write `&amp;` in a text, or `and` in a condition"));
        }
        let entity = &rest[..=rest.len() - after_name.len()];
        let meaning = quick_xml::escape::unescape(entity).map_err(|_| {
            self.error(
                self.place_of(entity),
                format!("`{entity}` is not one of XML's own entities"),
            )
            .help("type the character itself, or its number: `&#160;` is a no-break space")
        })?;
        Ok((meaning, entity.len()))
    }

    /// Where a slice of the file's text lies in it.
    fn place_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.file.text.as_ptr().addr();
        start..start + part.len()
    }

    fn error(&self, place: Range<usize>, cause: impl Into<String>) -> ReadError {
        ReadError::at(self.sources, self.file.span(place), cause)
    }

    fn raw_less_than(&self, at: usize) -> ReadError {
        self.error(at..at + 1, "XML does not allow a bare `<` here").help(RAW_LESS_THAN)
    }

    fn attribute_error(&self, tag: &Range<usize>, error: &AttrError) -> ReadError {
        let (offset, cause) = match *error {
            AttrError::Duplicated(at, _) => (at, "this attribute is given twice"),
            AttrError::UnquotedValue(at) => (at, "an attribute's value needs straight quotes"),
            AttrError::ExpectedQuote(at, _) => (at, "an attribute's closing quote is missing"),
            AttrError::ExpectedName(at)
            | AttrError::ExpectedEq(at)
            | AttrError::ExpectedValue(at) => (at, "expected an attribute, as `name=\"value\"`"),
        };
        let at = tag.start + offset;
        self.error(at..at, cause).help(format!(
            "inside \"double quotes\" use 'single' ones, and end each tag with `>`; {RAW_LESS_THAN}"
        ))
    }

    fn syntax_error(&self, start: usize, error: &Error) -> ReadError {
        let after = self.file.text.get(start + 1..).unwrap_or_default();
        if !after.is_empty()
            && !after.starts_with(|c: char| c.is_alphabetic() || "_!?/".contains(c))
        {
            return self.raw_less_than(start);
        }
        let cause = match error {
            Error::Syntax(SyntaxError::UnclosedTag) => "this tag has no closing `>`".to_owned(),
            Error::Syntax(
                SyntaxError::UnclosedDoubleQuotedAttributeValue
                | SyntaxError::UnclosedSingleQuotedAttributeValue,
            ) => "a closing quote is missing in this tag".to_owned(),
            other => format!("this is not well-formed XML: {other}"),
        };
        self.error(start..start, cause)
    }
}

fn split_prefix(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or(("", name))
}

fn is_name(name: &str) -> bool {
    let allowed =
        |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-.:".contains(&byte);
    name.starts_with(|first: char| !first.is_ascii_digit() && !"-.".contains(first))
        && name.bytes().all(allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(xml: &str) -> String {
        let mut sources = Sources::default();
        let file = TextFile::new("f", xml, &mut sources);
        parse(&file, &sources).unwrap_err().to_string()
    }

    #[test]
    fn decoded_text_still_points_at_what_was_written() {
        let mut sources = Sources::default();
        let xml =
            "<p:a xmlns:p='u' p:if='x &lt; yy'>1 &amp;<!-- c --> 2\r\n<![CDATA[<z>]]><b/>3</p:a>";
        let file = TextFile::new("f", xml, &mut sources);
        let root = parse(&file, &sources).unwrap();
        assert_eq!((root.name, root.attributes.len()), ("a", 1));
        let condition = root.attribute("if").unwrap();
        assert_eq!(condition.text, "x < yy");
        assert_eq!(sources.text(condition.span_of(2..6)), "&lt; yy");
        assert_eq!(root.deep_text(), "1 & 2\n<z>3");
        assert_eq!(sources.text(root.located().unwrap().span_of(7..8)), "z");
    }

    #[test]
    fn hand_typed_slips_are_shown_where_they_are() {
        assert_eq!(refusal("<a if='x < 1'/>"), "f:1:10: XML does not allow a bare `<` here");
        assert_eq!(refusal("<a>x < 1</a>"), "f:1:6: XML does not allow a bare `<` here");
        assert_eq!(refusal("<a if='x && y'/>"), "f:1:10: XML does not allow a bare `&`");
        assert_eq!(refusal("<a>R & D</a>"), "f:1:6: XML does not allow a bare `&`");
        assert_eq!(refusal("<a><b></a>"), "f:1:7: found `</a>`, but `<b>` of line 1 is still open");
        assert_eq!(refusal("<a><b/>"), "f:1:2: `<a>` is never closed");
    }

    #[test]
    fn declared_entities_are_not_expanded_and_nesting_is_limited() {
        assert!(refusal("<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>").contains("`&e;` is not one"));
        assert!(refusal(&"<a>".repeat(100_000)).contains("more than 200 deep"));
    }
}
