//! Drives a program in a pseudo-terminal. It waits for text, and never for time.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

const PATIENCE: Duration = Duration::from_secs(60);

fn cells(count: u16) -> std::num::NonZero<u16> {
    count.try_into().unwrap()
}

pub struct Tty {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    input: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// Every byte that the program has printed.
    pub printed: Vec<u8>,
}

/// Takes the program, arguments, folder and whole environment of `command`.
pub fn spawn(command: &Command, cols: u16, rows: u16) -> (Box<dyn Child + Send + Sync>, Box<dyn MasterPty + Send>) {
    let pty = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    let mut builder = CommandBuilder::new(command.get_program());
    builder.args(command.get_args());
    builder.cwd(command.get_current_dir().unwrap());
    builder.env_clear();
    builder.env("TERM", "xterm-256color");
    command.get_envs().for_each(|(name, value)| builder.env(name, value.unwrap_or(OsStr::new(""))));
    (pty.slave.spawn_command(builder).unwrap(), pty.master)
}

impl Tty {
    pub fn open(command: &Command, cols: u16, rows: u16) -> Self {
        let (child, master) = spawn(command, cols, rows);
        let (mut reader, (sender, output)) = (master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..count].to_vec());
            }
        });
        let input = master.take_writer().unwrap();
        Self {
            child,
            master,
            input,
            output,
            parser: vt100::Parser::new(cells(rows), cells(cols), 0),
            printed: Vec::new(),
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.input.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn text(&self) -> String {
        self.screen().rows(0, self.screen().size().1.get()).map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    /// Takes in what is printed next, if that is before `deadline`.
    pub fn read(&mut self, deadline: Instant) -> bool {
        let Ok(bytes) = self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) else {
            return false;
        };
        self.parser.process(&bytes);
        self.printed.extend(bytes);
        true
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        // Each frame ends by hiding the cursor, so half of one is never judged.
        while !(holds(self) && (self.printed.ends_with(b"\x1b[?25l") || !self.screen().alternate_screen())) {
            assert!(self.read(deadline), "never saw {what}:\n{}", self.text());
        }
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("{text:?}"), |tty| tty.text().contains(text))
    }

    #[track_caller]
    pub fn wait_gone(&mut self, text: &str) -> &mut Self {
        self.wait_until(&format!("the end of {text:?}"), |tty| !tty.text().contains(text))
    }

    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.wait_for(text).text();
        let (row, line) = (1..).zip(screen.lines()).find(|(_, line)| line.contains(text)).unwrap();
        let column = line[..line.find(text).unwrap()].chars().count() + 1;
        self.press(&format!("\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m"))
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.parser.screen_mut().set_size(cells(rows), cells(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&mut self, signal: rustix::process::Signal) -> &mut Self {
        rustix::process::kill_process(rustix::process::Pid::from_raw(self.pid().cast_signed()).unwrap(), signal)
            .unwrap();
        self
    }

    /// Waits for the program to end, and gives its exit code.
    #[track_caller]
    pub fn ends(&mut self) -> u32 {
        let deadline = Instant::now() + PATIENCE;
        while self.read(deadline) {}
        assert!(Instant::now() < deadline, "it never ended:\n{}", self.text());
        self.child.wait().unwrap().exit_code()
    }

    /// Whether the terminal is as a shell expects it.
    pub fn is_restored(&self) -> bool {
        let is_cooked = format!("{:?}", self.master.get_termios().unwrap().local_flags).contains("ICANON");
        let screen = self.screen();
        is_cooked
            && !screen.alternate_screen()
            && !screen.hide_cursor()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            self.signal(rustix::process::Signal::KILL);
            let _ = self.child.wait();
        }
    }
}

impl crate::sandbox::Sandbox {
    /// The UI at 80x24, with its first frame drawn.
    pub fn ui(&self) -> Tty {
        let mut tty = Tty::open(&self.command(&[]), 80, 24);
        tty.wait_for("Tiers");
        tty
    }
}
