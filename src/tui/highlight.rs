//! Colours for Markdown, by syntect. It is slow, so it runs on its own thread, over the entries in sight.

use std::ops::Range;

use foldhash::HashMap;
use ratatui::style::{Modifier, Style};
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::lookup::Newest;
use super::{Mailbox, theme};

/// Styled byte ranges, for each line of a text.
pub type Colours = Vec<Vec<(Range<usize>, Style)>>;

const LONGEST_TEXT: usize = 6000;
const MOST_REMEMBERED: usize = 4000;

/// Later rows win.
const STYLES: [(&str, Style); 13] = [
    ("markup.bold", theme::STRONG),
    ("markup.italic", Style::new().add_modifier(Modifier::ITALIC)),
    ("markup.raw", theme::CODE),
    ("markup.quote", Style::new().add_modifier(Modifier::ITALIC)),
    ("meta.link", theme::ACCENT),
    ("markup.underline.link", theme::QUIET),
    ("string.quoted", theme::GOOD),
    ("keyword", theme::ACCENT),
    ("comment", theme::QUIET),
    ("punctuation.definition.bold", theme::QUIET),
    ("punctuation.definition.list_item", theme::ACCENT),
    ("markup.list.numbered.bullet", theme::ACCENT),
    ("punctuation.separator.table-cell", theme::QUIET),
];

pub struct Highlights {
    known: HashMap<String, Colours>,
    missing: Vec<String>,
    asked: Vec<String>,
    thread: Newest<Vec<String>>,
}

impl Highlights {
    pub fn new(mailbox: Mailbox) -> Self {
        let thread = Newest::start(move || {
            let painter = std::cell::LazyCell::new(Painter::new);
            move |texts: Vec<String>| {
                let painted: Vec<_> = texts.into_iter().map(|text| (painter.paint(&text), text)).collect();
                mailbox.post(|app| app.highlights.remember(painted));
            }
        });
        Self { known: HashMap::default(), missing: Vec::new(), asked: Vec::new(), thread }
    }

    /// None until they are ready, which causes a redraw.
    pub fn of(&mut self, text: &str) -> Option<&Colours> {
        if text.len() <= LONGEST_TEXT && !self.known.contains_key(text) {
            self.missing.push(text.into());
        }
        self.known.get(text)
    }

    pub fn request_missing(&mut self) {
        let missing = std::mem::take(&mut self.missing);
        if !missing.is_empty() && missing != self.asked {
            self.asked.clone_from(&missing);
            self.thread.ask(missing);
        }
    }

    fn remember(&mut self, painted: Vec<(Colours, String)>) {
        if self.known.len() > MOST_REMEMBERED {
            self.known.clear();
        }
        self.known.extend(painted.into_iter().map(|(colours, text)| (text, colours)));
    }
}

struct Painter {
    syntaxes: SyntaxSet,
    styles: Vec<(Scope, Style)>,
}

impl Painter {
    fn new() -> Self {
        let styles = STYLES.iter().filter_map(|(scope, style)| Some((Scope::new(scope).ok()?, *style))).collect();
        Self { syntaxes: SyntaxSet::load_defaults_newlines(), styles }
    }

    fn paint(&self, text: &str) -> Colours {
        let Some(markdown) = self.syntaxes.find_syntax_by_extension("md") else { return Colours::new() };
        let (mut parser, mut scopes) = (ParseState::new(markdown), ScopeStack::new());
        let paint_line = |line: &str| {
            let line = format!("{line}\n");
            let changes = parser.parse_line(&line, &self.syntaxes).unwrap_or_default();
            let styled = ScopeRangeIterator::new(&changes, &line).filter_map(|(span, change)| {
                scopes.apply(change).ok()?;
                let applies =
                    |(wanted, _): &&(Scope, Style)| scopes.as_slice().iter().any(|scope| wanted.is_prefix_of(*scope));
                Some((span, self.styles.iter().filter(applies).fold(theme::PLAIN, |all, (_, style)| all.patch(*style))))
            });
            styled.filter(|(span, style)| !span.is_empty() && *style != theme::PLAIN).collect()
        };
        text.lines().map(paint_line).collect()
    }
}
