//! The commands on a page of Markdown.

pub struct Shown {
    pub command: String,
    /// All that it prints, if the page shows that.
    pub output: Option<String>,
}

pub fn commands(page: &str) -> Vec<Shown> {
    let (mut all, mut block) = (Vec::<Shown>::new(), None);
    for line in page.replace("\\\n", "").lines() {
        match (block, line.strip_prefix("```"), line.strip_prefix("$ ")) {
            (None, Some(language), _) => block = Some(language),
            (Some(_), Some(_), _) => block = None,
            (Some("sh"), ..) => all.push(Shown { command: line.into(), output: None }),
            (Some("console"), _, Some(command)) => {
                all.push(Shown { command: command.into(), output: Some(String::new()) });
            }
            (Some("console"), ..) => {
                all.last_mut().unwrap().output.as_mut().unwrap().extend([line, "\n"]);
            }
            (Some(_), _, prompted) => assert!(
                !prompted.unwrap_or(line).starts_with("routeproof "),
                "mark the block of `{line}` as sh or console, so that it is run"
            ),
            (None, None, _) => {}
        }
    }
    all
}

/// Whether a text is what a page shows, where `…` stands for anything.
pub fn matches(shown: &str, text: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    let starts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    starts.into_iter().any(|at| matches(rest, &text[at..]))
}

#[test]
fn shown_output_must_match_but_for_its_gaps() {
    assert!(matches("a\n…\nd = …\n", "a\nb\nc\nd = 4\n"));
    assert!(!matches("a\n…\nd\n", "a\nb\nd\ne\n") && !matches("b…", "ab") && !matches("a", "ab"));
}
