//! The items that a questionnaire is made of.

use std::sync::Arc;

use super::{Choice, Expr, Question, Role, Rule, Span};

/// An item's place in document order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId(pub u32);

impl ItemId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    /// Empty for an item that needs none, such as a jump. Outside formats may use a name twice.
    pub name: String,
    /// The XForm node path, or whatever else tells apart two items of one name.
    pub path: Option<String>,
    /// The place to point at for the item as a whole: short, such as its name.
    pub span: Span,
    /// If this does not hold, the item is passed over whole.
    pub condition: Option<Expr>,
    /// Findings that the author accepts on this item and those inside it.
    pub allow: Vec<Rule>,
    pub kind: Kind,
    pub parent: Option<ItemId>,
    pub children: Vec<ItemId>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// Also inputs and random draws: see [`Role`].
    Question(Box<Question>),
    Statement(Statement),
    /// Under live evaluation, a value that reads itself reads what it last was.
    Compute(Expr),
    /// Writes to a question or computed item, in the current row.
    Set {
        target: ItemId,
        value: Expr,
    },
    Check(Check),
    /// A `page` shows its items together, so their constraints are tested when it is left.
    Section {
        title: String,
        page: bool,
    },
    /// Its children are branches, and the first whose condition holds is entered.
    Split,
    Branch,
    Loop(Loop),
    Goto(Jump),
    Invariant(Invariant),
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub wordings: Vec<Wording>,
    /// What it holds once shown: 1 in the native format; a blank or a calculation in others.
    pub value: Expr,
    /// A deliberate hard stop: nobody passes while this holds.
    pub stops: Option<Expr>,
    pub universe: Option<Expr>,
    pub jumps: Vec<Jump>,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub require: Expr,
    /// Nobody passes a hard check until it holds; a soft one only warns.
    pub hard: bool,
    pub wordings: Vec<Wording>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub title: String,
    pub passes: Passes,
    /// Cuts the passes short. Outside formats may state none.
    pub max: Option<u32>,
    /// Rows or codes where this does not hold are passed over.
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Passes {
    /// Under live evaluation the count is read again before each pass.
    Count(Expr),
    Until(Expr),
    /// As many as the interviewer adds, or none.
    AtWill,
    /// A second pass over an earlier loop's rows.
    Rows(ItemId),
    /// One per code that is ticked in a question.
    Ticked(ItemId),
    /// One per code of a named list.
    List(String, Arc<[Choice]>),
}

/// A `never` or `always` rule about finished interviews. It routes nobody.
#[derive(Clone, Debug)]
pub struct Invariant {
    /// With `never`, what must not hold; otherwise what must not be definitely false.
    pub test: Expr,
    pub never: bool,
    /// The loop for whose every row it holds, if it does not stand inside that loop.
    pub for_each: Option<ItemId>,
}

#[derive(Clone, Debug)]
pub struct Jump {
    /// A standalone jump's condition is its item's, and a choice's jump has none.
    pub condition: Option<Expr>,
    pub target: Target,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// Lands before the item, so that its own condition still applies.
    Item(ItemId),
    /// The next pass of a loop around the jump.
    Next(ItemId),
    End {
        outcome: Option<String>,
    },
}

/// One variant of an item's text. The first whose condition holds is shown.
#[derive(Clone, Debug)]
pub struct Wording {
    pub condition: Option<Expr>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Fill(Expr),
}

impl Wording {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { condition: None, parts: vec![Part::Text(text.into())] }
    }

    pub fn fills(&self) -> impl Iterator<Item = &Expr> {
        self.parts
            .iter()
            .filter_map(|part| if let Part::Fill(fill) = part { Some(fill) } else { None })
    }
}

impl Item {
    pub fn new(name: impl Into<String>, span: Span, kind: Kind) -> Self {
        let (allow, children) = (Vec::new(), Vec::new());
        Self {
            name: name.into(),
            path: None,
            span,
            condition: None,
            allow,
            kind,
            parent: None,
            children,
        }
    }

    pub fn question(&self) -> Option<&Question> {
        if let Kind::Question(question) = &self.kind { Some(question) } else { None }
    }

    pub fn as_loop(&self) -> Option<&Loop> {
        if let Kind::Loop(repeat) = &self.kind { Some(repeat) } else { None }
    }

    /// Whether a respondent can see it: a question that is asked, or a statement.
    pub fn is_shown(&self) -> bool {
        matches!(self.kind, Kind::Statement(_))
            || self.question().is_some_and(|q| q.role == Role::Asked)
    }

    /// Whether it holds a value, and so has a column in the data.
    pub fn has_value(&self) -> bool {
        matches!(self.kind, Kind::Question(_) | Kind::Statement(_) | Kind::Compute(_))
    }

    /// The expression that gives it its value, if no person does.
    pub fn formula(&self) -> Option<&Expr> {
        match &self.kind {
            Kind::Compute(value) | Kind::Statement(Statement { value, .. }) => Some(value),
            _ => None,
        }
    }

    pub fn wordings(&self) -> &[Wording] {
        match &self.kind {
            Kind::Question(question) => &question.wordings,
            Kind::Statement(Statement { wordings, .. }) | Kind::Check(Check { wordings, .. }) => {
                wordings
            }
            _ => &[],
        }
    }

    pub fn universe(&self) -> Option<&Expr> {
        match &self.kind {
            Kind::Question(question) => question.universe.as_ref(),
            Kind::Statement(statement) => statement.universe.as_ref(),
            _ => None,
        }
    }

    /// Its jumps in the order in which they are tried, each with the choice that it is on.
    pub fn jumps(&self) -> impl Iterator<Item = (Option<&Choice>, &Jump)> {
        let (choices, jumps): (&[Choice], &[Jump]) = match &self.kind {
            Kind::Question(question) => (&question.choices, &question.jumps),
            Kind::Statement(statement) => (&[], &statement.jumps),
            Kind::Goto(jump) => (&[], std::slice::from_ref(jump)),
            _ => (&[], &[]),
        };
        let on_choices =
            choices.iter().filter_map(|choice| Some((Some(choice), choice.jump.as_deref()?)));
        on_choices.chain(jumps.iter().map(|jump| (None, jump)))
    }
}
