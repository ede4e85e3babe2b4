//! An entry's source, links, backlinks and like entries, as a tree to walk.

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Overlay;
use crate::markdown::links;
use crate::search::{Related, Relation};
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::theme;
use crate::tui::widgets::{Cursor, Pane, Reader, Row};
use crate::workspace::Place;

const MOST_BRANCHES: usize = 6;

pub struct Tree {
    /// In the order shown: each is followed by its branches.
    nodes: Vec<Node>,
    pub cursor: Cursor,
    is_waiting: bool,
    preview: Option<(Place, Reader)>,
}

struct Node {
    depth: usize,
    relation: Option<Relation>,
    place: Place,
    text: String,
}

impl Tree {
    pub fn is_answered(&self) -> bool {
        !self.is_waiting
    }

    fn branches(&self, at: usize) -> std::ops::Range<usize> {
        at + 1..at + 1 + self.nodes[at + 1..].iter().take_while(|node| node.depth > self.nodes[at].depth).count()
    }

    fn grow(&mut self, at: usize, found: Vec<Related>) -> usize {
        let Some(depth) = self.nodes.get(at).map(|node| node.depth + 1) else { return 0 };
        let new = found
            .into_iter()
            .filter(|found| self.nodes.iter().all(|node| node.place != found.hit.place))
            .take(MOST_BRANCHES);
        let new: Vec<Node> = new
            .map(|found| Node { depth, relation: Some(found.relation), place: found.hit.place, text: found.hit.text })
            .collect();
        let count = new.len();
        self.nodes.splice(at + 1..at + 1, new);
        self.cursor.set_count(self.nodes.len());
        count
    }

    fn stem(&self, at: usize) -> String {
        let goes_on = |depth: usize| {
            self.nodes[at + 1..].iter().find(|node| node.depth <= depth).is_some_and(|node| node.depth == depth)
        };
        let own = self.nodes[at].depth;
        (1..=own)
            .map(|depth| [["  ", "│ "], ["╰ ", "├ "]][usize::from(depth == own)][usize::from(goes_on(depth))])
            .collect()
    }
}

impl App {
    pub fn open_related(&mut self, place: Place, text: &str) {
        let root = Node { depth: 0, relation: None, place, text: text.into() };
        self.expand(Box::new(Tree { nodes: vec![root], cursor: Cursor::default(), is_waiting: false, preview: None }));
    }

    fn expand(&mut self, mut tree: Box<Tree>) {
        let (at, listing) = (tree.cursor.at, std::sync::Arc::clone(&self.listing));
        let place = tree.nodes[at].place.to_string();
        tree.is_waiting = true;
        self.overlay = Some(Overlay::Related(tree));
        self.look_up(
            move |engine, index| {
                engine
                    .locate(&listing, &place)
                    .map(|(file, entry)| engine.related(index, file.entry(entry), 2 * MOST_BRANCHES))
            },
            move |app, found| {
                let Some(Overlay::Related(tree)) = &mut app.overlay else { return };
                tree.is_waiting = false;
                if tree.grow(at, found.unwrap_or_default()) == 0 {
                    app.say("Nothing more is linked to this entry, or like it.");
                }
            },
        );
    }

    pub(super) fn related_key(&mut self, mut tree: Box<Tree>, key: KeyEvent) {
        let (at, branches) = (tree.cursor.at, tree.branches(tree.cursor.at));
        match self.keymap.action(None, key) {
            Some(Action::Back | Action::Quit) => return,
            Some(Action::Open) => return self.go_to(&tree.nodes[at].place),
            Some(Action::Go(motion)) => tree.cursor.go(motion),
            Some(Action::Right) if branches.is_empty() => return self.expand(tree),
            Some(Action::Right) => tree.cursor.at += 1,
            Some(Action::Left) if branches.is_empty() => {
                tree.cursor.at = (0..at).rfind(|&above| tree.nodes[above].depth < tree.nodes[at].depth).unwrap_or(0)
            }
            Some(Action::Left) => {
                tree.nodes.drain(branches);
                tree.cursor.set_count(tree.nodes.len());
            }
            _ => {}
        }
        self.overlay = Some(Overlay::Related(tree));
    }

    pub(super) fn draw_related(&mut self, tree: &mut Tree, frame: &mut Frame, area: Rect) {
        let [list, preview] = self.split_for_preview(area);
        let mut cursor = tree.cursor;
        let row = |at: usize| {
            let node = &tree.nodes[at];
            let relation = node.relation.map(|relation| format!("{relation:?} ").to_lowercase()).unwrap_or_default();
            let left = vec![
                Span::styled(tree.stem(at), theme::QUIET),
                Span::styled(relation, theme::ACCENT),
                self.ink.line(&node.text).into(),
            ];
            Row::new(
                left,
                vec![Span::styled(
                    self.ink.line(links::file_name(&node.place.path).trim_end_matches(".md")),
                    theme::QUIET,
                )],
            )
        };
        Pane::new("Related", true).note(if tree.is_waiting { "looking…" } else { "" }).list(
            frame,
            list,
            &mut self.spots,
            &mut cursor,
            tree.nodes.len(),
            row,
        );
        tree.cursor = cursor;
        self.draw_preview(frame, preview, &tree.nodes[cursor.at].place, None, &mut tree.preview);
    }
}
