//! Takes the terminal, and gives it back on every way out.

use std::io::{BufWriter, IsTerminal, Stdout, stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event, MouseEventKind,
};
use crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::style::Color;
use ratatui::{Frame, Terminal};

use super::{App, Message};
use crate::error::{Error, IoContext, Result};
use crate::markdown::{Encoding, decode};
use crate::platform::{self, Signal};

/// Whether the terminal is in our mode, and not the shell's or an editor's.
static IS_OURS: AtomicBool = AtomicBool::new(false);

/// What happens with a text once the person has written it.
pub type WithText = Box<dyn FnOnce(&mut App, String)>;

/// What the UI needs the terminal itself for.
pub enum Errand {
    Suspend,
    Copy(String),
    /// Opens this text in the person's editor, and hands on what they save.
    Edit(String, WithText),
}

pub struct Screen {
    /// Its own drop panics once the terminal has been closed, which would cut the last saves short.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    /// Lets the input thread read one more event. While it waits for this, it takes no key from an editor.
    permits: Sender<()>,
    has_colour: bool,
}

impl Screen {
    pub fn open(sender: Sender<Message>) -> Result<Self> {
        if !stdout().is_terminal()
            || !std::io::stdin().is_terminal()
            || std::env::var_os("TERM").is_some_and(|term| term == "dumb")
        {
            return Err(Error::new(
                "the UI needs a terminal, and this is none",
                "run it in one, or use a command such as `memtend status`",
            ));
        }
        let earlier_hook = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            leave();
            earlier_hook(panic);
            // Another thread's panic would otherwise leave a UI that never answers.
            std::process::exit(101);
        }));
        let signals = sender.clone();
        let on_signal = move |signal| match signal {
            Signal::Stop if !IS_OURS.load(Ordering::SeqCst) => platform::stop_process(),
            Signal::Interrupt if !IS_OURS.load(Ordering::SeqCst) => {}
            _ => drop(signals.send(Message::Signal(signal))),
        };
        platform::on_signals(on_signal).doing("catch", "signals")?;
        let (permits, permitted) = mpsc::channel();
        let has_colour = !platform::is_colour_off();
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, stdout()));
        let terminal = ManuallyDrop::new(Terminal::new(backend).doing("open", "the terminal")?);
        let screen = Self { terminal, permits, has_colour };
        enter()?;
        std::thread::spawn(move || permitted.iter().try_for_each(|()| sender.send(read_input()).map_err(drop)));
        screen.listen();
        Ok(screen)
    }

    pub fn listen(&self) {
        let _ = self.permits.send(());
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> Result<()> {
        let drawn = self.terminal.draw(|frame| {
            draw(frame);
            for cell in &mut frame.buffer_mut().content {
                // The last line of defence: whatever a widget was given, no control character is printed.
                if cell.symbol().contains(char::is_control) {
                    cell.set_symbol("\u{fffd}");
                }
                if !self.has_colour {
                    cell.set_fg(Color::Reset).set_bg(Color::Reset);
                }
            }
        });
        drawn.map(drop).doing("draw on", "the terminal")
    }

    pub fn run(&mut self, errand: Errand, app: &mut App) -> Result<()> {
        match errand {
            Errand::Suspend => self.suspend(),
            Errand::Copy(text) => {
                execute!(stdout(), CopyToClipboard::to_clipboard_from(text)).doing("copy to", "the clipboard")
            }
            Errand::Edit(text, then) => {
                // The text is handed on even if the terminal has gone meanwhile.
                self.away(|| match edit_outside(&text) {
                    Ok(edited) => then(app, edited),
                    Err(error) => app.report(&error),
                })
            }
        }
    }

    pub fn suspend(&mut self) -> Result<()> {
        self.away(platform::stop_process)
    }

    fn away(&mut self, work: impl FnOnce()) -> Result<()> {
        leave();
        work();
        // It forgets the last frame, so that all of the next one is drawn.
        self.terminal.swap_buffers();
        enter()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        leave();
    }
}

fn enter() -> Result<()> {
    IS_OURS.store(true, Ordering::SeqCst);
    let set_up =
        || execute!(stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableMouseCapture, EnableBracketedPaste);
    enable_raw_mode().and_then(|()| set_up()).doing("set up", "the terminal")
}

fn leave() {
    if IS_OURS.swap(false, Ordering::SeqCst) {
        // If these fail, the terminal is gone.
        let _ = execute!(stdout(), DisableBracketedPaste, DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = disable_raw_mode();
    }
}

fn read_input() -> Message {
    loop {
        match event::read() {
            Ok(Event::Mouse(mouse))
                if matches!(mouse.kind, MouseEventKind::Moved | MouseEventKind::Drag(_) | MouseEventKind::Up(_)) => {}
            Ok(Event::Key(key)) if key.is_release() => {}
            Ok(event) => {
                // A click is followed by a release that is dropped above, so only keys can promise more.
                // With no time at all, crossterm doesn't look.
                let more_waiting = event.is_key() && event::poll(Duration::from_micros(20)).unwrap_or(false);
                return Message::Input { event, more_waiting };
            }
            Err(_) => return Message::Signal(Signal::End),
        }
    }
}

/// The editor gets a private copy, so that the file itself changes only through the store.
fn edit_outside(text: &str) -> Result<String> {
    let command =
        ["VISUAL", "EDITOR"].iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.trim().is_empty()));
    let words = shlex::split(command.as_deref().unwrap_or("vi")).unwrap_or_default();
    let failed = |cause: String| Error::new(cause, "nothing was changed; set EDITOR, or press e to edit in place");
    let (program, arguments) = words.split_first().ok_or_else(|| failed("EDITOR has an unmatched quote".into()))?;
    let folder = tempfile::tempdir().doing("create a folder in", std::env::temp_dir())?;
    let path = folder.path().join("private").join("entry.md");
    platform::replace_private_file(&path, format!("{text}\n").as_bytes(), platform::Durability::Cached)
        .doing("write", &path)?;
    let status = std::process::Command::new(program)
        .args(arguments)
        .arg(&path)
        .status()
        .map_err(|error| failed(format!("can't run {program}: {error}")))?;
    // An editor gives up an edit by its exit code. One that a signal ended has given up nothing that it saved.
    if status.code().is_some_and(|code| code != 0) {
        return Err(failed(format!("{program} ended with {status}")));
    }
    match decode(&std::fs::read(&path).doing("read", &path)?) {
        (_, Encoding::Lossy) => Err(failed(format!("{program} didn't save the text as UTF-8"))),
        (text, _) => Ok(text),
    }
}
