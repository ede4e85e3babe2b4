//! The keys, from the key table.

use ratatui::text::{Line, Span};

use super::Pager;
use crate::tui::app::App;
use crate::tui::keys::{Binding, key_label};
use crate::tui::theme;

impl App {
    pub fn open_help(&mut self) {
        let row = |binding: &Binding| {
            let keys: Vec<String> = binding.keys.iter().map(|key| key_label(key)).collect();
            Line::from_iter([
                Span::styled(format!("{:<16}", keys.join(" ")), theme::KEY),
                Span::raw(format!("{:<43} ", binding.help)),
                Span::styled(binding.name, theme::QUIET),
            ])
        };
        let part = |title: String, belongs: &dyn Fn(&Binding) -> bool| {
            let rows = self.keymap.all().iter().filter(|binding| belongs(binding)).map(row);
            [Line::styled(title, theme::HEADING)].into_iter().chain(rows).chain([Line::default()]).collect::<Vec<_>>()
        };
        let lines = [
            part(format!("{:?}", self.view), &|binding| binding.views.contains(&self.view)),
            part("Everywhere".into(), &|binding| binding.views.is_empty() && !binding.keys.is_empty()),
            part("In the palette, after >".into(), &|binding| binding.views.is_empty() && binding.keys.is_empty()),
            vec![Line::styled("To change a key, put its grey name under [keys] in memtend.toml.", theme::QUIET)],
        ];
        self.overlay = Some(Pager::new("Keys", lines.concat()).into());
    }
}
