//! Finding things in a DDI file, whose versions differ in how they write identifiers and texts.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use crate::model::{Rule, Span};
use crate::read::build::collapse_space;
use crate::read::syntax::Fault;
use crate::read::xml::Element;

pub type Node<'r> = &'r Element<'r>;

pub struct Index<'r> {
    by_id: FxHashMap<&'r str, Node<'r>>,
    by_kind: FxHashMap<&'r str, Vec<Node<'r>>>,
    pub language: Option<String>,
    /// The bytes of all the texts that have been given out. One text can be used in many places.
    pub given: Cell<u64>,
}

/// The identifier that an element has or refers to: an attribute in 3.1, and later an `ID` or
/// the last part but one of a URN.
pub fn id<'r>(element: Node<'r>) -> &'r str {
    let in_urn = || element.child("URN")?.text().rsplit(':').nth(1);
    element.get("id").or(element.child("ID").map(Element::text)).or_else(in_urn).unwrap_or_default()
}

/// The place to point at for an element.
pub fn place(element: Node<'_>) -> Span {
    element.child("ID").and_then(Element::located).map_or(element.span, |id| id.span)
}

fn is_reference(element: Node<'_>) -> bool {
    element.name.ends_with("Reference") || element.child("TypeOfObject").is_some()
}

impl<'r> Index<'r> {
    pub fn of(root: Node<'r>) -> Self {
        let mut index = Self {
            by_id: FxHashMap::default(),
            by_kind: FxHashMap::default(),
            language: None,
            given: Cell::new(0),
        };
        for element in
            root.descendants().filter(|element| !id(element).is_empty() && !is_reference(element))
        {
            index.by_id.entry(id(element)).or_insert(element);
            index.by_kind.entry(element.name).or_default().push(element);
        }
        index
    }

    /// The identified elements of one name, in document order.
    pub fn all(&self, kind: &str) -> impl Iterator<Item = Node<'r>> {
        self.by_kind.get(kind).into_iter().flatten().copied()
    }

    pub fn get(&self, id: &str) -> Option<Node<'r>> {
        self.by_id.get(id).copied()
    }

    pub fn follow(&self, reference: Node<'r>) -> Result<Node<'r>, Fault> {
        self.get(id(reference)).ok_or_else(|| {
            let message = format!("this refers to `{}`, which is not in the file", id(reference));
            Fault::new(Rule::BrokenReference, place(reference), message)
        })
    }

    /// What the child of that name refers to.
    pub fn target(&self, element: Node<'r>, reference: &str) -> Option<Node<'r>> {
        self.get(id(element.child(reference)?))
    }

    /// The text in the children of that name, in the language being read if it is there.
    pub fn text(&self, element: Node<'r>, name: &str) -> String {
        let holders = element.elements().filter(|child| child.name == name);
        let versions: Vec<_> = holders.flat_map(versions).collect();
        let is_chosen = |version: &&(Option<&str>, Node<'r>)| version.0 == self.language.as_deref();
        let chosen = versions.iter().find(is_chosen).or(versions.first());
        let text = chosen.map(|(_, version)| version.deep_text()).unwrap_or_default();
        self.given.update(|given| given + text.len() as u64);
        collapse_space(&text)
    }
}

/// The versions of a text, each with its language.
fn versions(holder: Node<'_>) -> Vec<(Option<&str>, Node<'_>)> {
    let inner = holder.elements().flat_map(|child| match child.name {
        "LiteralText" => child.child("Text"),
        name => Some(child).filter(|_| matches!(name, "String" | "Content")),
    });
    let inner: Vec<_> = inner
        .map(|text| {
            (text.get("lang").or(holder.get("lang")).or(holder.get("audienceLanguage")), text)
        })
        .collect();
    if inner.is_empty() { vec![(holder.get("lang"), holder)] } else { inner }
}
