//! An ODK form as its author wrote it, whether in XML or in a workbook.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::list::List;
use crate::model::{Finding, Located, Rule, Span};

#[derive(Default)]
pub struct Form<'a> {
    pub version: String,
    /// Whether a path may call the root anything: converters of workbooks differ over its name.
    pub any_root: bool,
    /// The record that the form fills, parents first. The first is the root.
    pub nodes: Vec<Node<'a>>,
    pub body: Vec<Element<'a>>,
    pub actions: Vec<Action<'a>>,
    /// The lists that `instance()` names.
    pub instances: BTreeMap<String, Instance>,
    /// Translated texts by their id, in the chosen language.
    pub texts: FxHashMap<Cow<'a, str>, Label<'a>>,
    pub findings: Vec<(Option<NodeId>, Finding)>,
    by_name: FxHashMap<(NodeId, String), NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub usize);

pub const ROOT: NodeId = NodeId(0);

#[derive(Default)]
pub struct Node<'a> {
    /// An attribute's name starts with `@`.
    pub name: String,
    pub span: Span,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    pub repeats: bool,
    /// What it holds in a new record.
    pub initial: String,
    /// What it holds in each of the rows that a new record starts with, if it is in a repeat.
    pub in_first_rows: Vec<String>,
    pub bind: Bind<'a>,
}

#[derive(Default)]
pub struct Bind<'a> {
    pub data: DataType,
    pub relevant: Option<Located<'a>>,
    /// What an earlier bind for the same node says instead.
    pub rival_relevant: Option<Located<'a>>,
    pub calculate: Option<Located<'a>>,
    pub constraint: Option<Located<'a>>,
    pub required: Option<Located<'a>>,
    pub read_only: Option<Located<'a>>,
    pub preload: Option<Preload>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DataType {
    #[default]
    Text,
    Integer,
    Decimal,
    Boolean,
    Date,
    DateTime,
    Time,
    Point,
    Line,
    Shape,
    File,
}

/// A value that the app fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preload {
    Timestamp,
    Today,
    Uuid,
    Phone,
    Email,
    Other,
}

pub enum Element<'a> {
    Group(Group<'a>),
    Control(Control<'a>),
}

/// A group, or a repeat if its node repeats.
#[derive(Default)]
pub struct Group<'a> {
    pub node: Option<NodeId>,
    pub span: Span,
    pub label: Label<'a>,
    pub one_page: bool,
    pub count: Option<Located<'a>>,
    pub children: Vec<Element<'a>>,
}

pub struct Control<'a> {
    pub node: NodeId,
    pub label: Label<'a>,
    pub appearance: String,
    pub widget: Widget<'a>,
}

pub enum Widget<'a> {
    Input,
    /// A tick that acknowledges something.
    Trigger,
    Range {
        start: f64,
        end: f64,
        step: f64,
    },
    Select(Select, Choices<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Select {
    One,
    Many,
    Rank,
}

pub enum Choices<'a> {
    Inline(Vec<(Located<'a>, Label<'a>)>),
    Itemset(Box<Itemset<'a>>),
    /// The list is at fault, and that has been reported.
    Broken,
}

pub struct Itemset<'a> {
    pub rows: Rows<'a>,
    pub filter: Option<Located<'a>>,
    /// The columns that hold each choice's code and label.
    pub code: String,
    pub label: String,
    /// Whether the label column holds the id of a translated text.
    pub translated: bool,
}

pub enum Rows<'a> {
    Path(Located<'a>),
    Instance(String, Span),
    /// The answers to a question in a repeat, written `${name}`.
    Answers(Located<'a>),
}

#[derive(Clone, Default)]
pub struct Label<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Piece<'a> {
    Text(Cow<'a, str>),
    Output(Located<'a>),
}

/// A `setvalue`.
pub struct Action<'a> {
    /// The question whose change sets it off. Without one it runs when its record or row is made.
    pub trigger: Option<NodeId>,
    pub target: NodeId,
    pub value: Located<'a>,
    /// Whether `value` is the text to store, and not an expression.
    pub literal: bool,
}

#[derive(Clone)]
pub enum Instance {
    Rows(Rc<List>),
    /// The name of a file that should lie beside the form.
    File(String),
    /// The rows of `itemsets.csv` that have this list name.
    ItemsetsFile,
    /// Data that only the app has, such as the last saved record.
    App,
}

impl<'a> Form<'a> {
    pub fn add_node(&mut self, node: Node<'a>) -> NodeId {
        let id = NodeId(self.nodes.len());
        if let Some(parent) = node.parent {
            self[parent].children.push(id);
            self.by_name.entry((parent, node.name.clone())).or_insert(id);
        }
        self.nodes.push(node);
        id
    }

    /// The start, end or step of a range. One that is no number is reported.
    pub fn range_part(
        &mut self,
        node: NodeId,
        part: &str,
        written: Option<&str>,
        span: Span,
    ) -> Option<f64> {
        let written = written?.trim();
        let number = written.parse().ok().filter(|number: &f64| number.is_finite());
        if number.is_none() {
            let message = format!("this range's `{part}` must be a number, not `{written}`");
            self.findings.push((Some(node), Finding::error(Rule::BrokenItem, None, span, message)));
        }
        number
    }

    pub fn child(&self, parent: NodeId, name: &str) -> Option<NodeId> {
        self.by_name.get(&(parent, name.to_owned())).copied()
    }

    /// A node and those around it, innermost first.
    pub fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self[node].parent)
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn encloses(&self, outer: NodeId, inner: NodeId) -> bool {
        self.lineage(inner).any(|node| node == outer)
    }

    /// The repeats in a node's lineage, innermost first.
    pub fn repeats_around(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.lineage(node).filter(|&node| self[node].repeats)
    }

    pub fn is_leaf(&self, node: NodeId) -> bool {
        self[node].children.iter().all(|&child| self[child].is_attribute())
    }

    pub fn path(&self, node: NodeId) -> String {
        let names: Vec<_> = self.lineage(node).map(|node| &self[node].name).collect();
        names.iter().rev().flat_map(|name| ["/", name]).collect()
    }
}

impl Node<'_> {
    pub fn is_attribute(&self) -> bool {
        self.name.starts_with('@')
    }
}

impl<'a> std::ops::Index<NodeId> for Form<'a> {
    type Output = Node<'a>;

    fn index(&self, id: NodeId) -> &Node<'a> {
        &self.nodes[id.0]
    }
}

impl std::ops::IndexMut<NodeId> for Form<'_> {
    fn index_mut(&mut self, id: NodeId) -> &mut Self::Output {
        &mut self.nodes[id.0]
    }
}

impl Preload {
    /// From the `jr:preload` and `jr:preloadParams` of a bind.
    pub fn named(kind: &str, parameter: &str) -> Self {
        match (kind, parameter) {
            ("timestamp", _) => Self::Timestamp,
            ("date", "today") => Self::Today,
            ("uid", _) => Self::Uuid,
            (_, "phonenumber") => Self::Phone,
            (_, "email") => Self::Email,
            _ => Self::Other,
        }
    }
}

impl Label<'_> {
    /// The text, with each output as `${name}`.
    pub fn plain(&self) -> String {
        let spell = |piece: &Piece<'_>| match piece {
            Piece::Text(text) => text.to_string(),
            Piece::Output(value) if value.text.starts_with("${") => value.text.to_string(),
            Piece::Output(value) => {
                format!("${{{}}}", value.text.rsplit('/').next().unwrap_or_default().trim())
            }
        };
        self.pieces.iter().map(spell).collect()
    }

    pub fn has_outputs(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Output(_)))
    }
}
