//! Texts. Insee writes them as VTL, with `¤identifier¤` for a value to fill in.

use super::Reader;
use super::command::{VTL, marked_length};
use super::index::Node;
use crate::model::{Located, Span, Wording};
use crate::read::syntax::{self, Syntax, Tree, word_length};

impl<'r> Reader<'r, '_> {
    pub(super) fn wording(&self, element: Node<'r>, name: &str) -> Vec<Wording> {
        let text = self.label(element, name);
        Vec::from_iter((!text.is_empty()).then(|| Wording::plain(text)))
    }

    /// A text as a reader of the questionnaire would have it, with `[NAME]` for each fill.
    pub(super) fn label(&self, element: Node<'r>, name: &str) -> String {
        let text = self.index.text(element, name);
        if !text.contains(['"', '¤']) {
            return text;
        }
        let written = Located::new(&*text, Span::default());
        let name_length = |text: &str| marked_length(text).max(word_length(text));
        match syntax::parse(&written, &VTL, &name_length) {
            Ok(tree) => self.spoken(&tree),
            Err(_) => {
                let parts = text.split('¤').enumerate();
                parts
                    .map(|(n, part)| if n % 2 == 0 { part.to_owned() } else { self.fill(part) })
                    .collect()
            }
        }
    }

    fn spoken(&self, tree: &Tree<'_>) -> String {
        match &tree.syntax {
            Syntax::Number(_, text) | Syntax::Text(text) => text.clone(),
            Syntax::Name(name) => self.fill(name.trim_matches(['¤', '$'])),
            Syntax::Call("concat", parts) => parts.iter().map(|part| self.spoken(part)).collect(),
            Syntax::Call("if", parts) => self.spoken(&parts[1]),
            Syntax::Call(_, arguments) if !arguments.is_empty() => self.spoken(&arguments[0]),
            _ => "[…]".to_owned(),
        }
    }

    fn fill(&self, key: &str) -> String {
        format!("[{}]", self.parameter_names.get(key).map_or(key, String::as_str))
    }
}
