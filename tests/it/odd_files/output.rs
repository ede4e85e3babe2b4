use std::process::Output;

use super::{LOG_PATH, assert_says, workspace};
use crate::sandbox::Sandbox;

/// Clears the screen, sets the title, and reverses what follows.
const ESCAPES: &str = "\x1b[2J\x1b]0;x\x07\u{9b}1m\u{202e}";

#[track_caller]
fn assert_inert(args: &[&str], output: &Output) {
    let printed = String::from_utf8([&output.stdout[..], &output.stderr[..]].concat()).unwrap();
    assert!(!printed.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{args:?}: {printed:?}");
    assert!(!printed.contains("hunter2abc"), "{args:?}: {printed:?}");
    assert!(matches!(output.status.code(), Some(0..=2)), "{args:?}: {printed:?}");
}

#[test]
fn no_command_prints_an_escape_sequence_or_a_secret() {
    let text = format!("## Lessons {ESCAPES}\n\n- Decided: invoice {ESCAPES} password: hunter2abc\n");
    let odd_name = format!("memory/{ESCAPES}.md");
    let commands = "status,budget,search invoice,related MEMORY.md:3,check,queue --all,next show,reflect,organize,\
        project list,snapshot create,snapshot list,approve --all,apply --dry-run,apply,history,undo,dream";
    for format in [&[][..], &["--json"]] {
        let paths = ["MEMORY.md", "NEXT.md", "memory/projects/a.md", LOG_PATH, &odd_name];
        let sandbox = Sandbox::new(&paths.map(|path| (path, text.as_str())));
        let plain = commands.split(',').map(|command| command.split(' ').collect());
        let echoing = [vec!["related", ESCAPES], vec!["undo", ESCAPES], vec!["search", "a", "--since", ESCAPES]];
        for args in plain.chain(echoing) {
            assert_inert(&args, &sandbox.run(&[format, &args].concat()));
        }
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = workspace();
    for args in [&["status"][..], &["--json", "queue"], &["search", "invoice"], &["context"], &["man"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(args).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()), "{args:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = workspace().command(&["status"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_says(&String::from_utf8_lossy(&output.stderr), "can't write to standard output");
}

#[test]
fn a_mistyped_name_is_reported_or_taken_as_text() {
    let rule = "[[load]]\norder = 1\ntier = \"dialy\"\n";
    let sandbox = Sandbox::new(&[("MEMORY.md", "- The plan is tier:gold\n"), ("memtend.toml", rule)]);
    assert_eq!(sandbox.column(&["search", "tier:gold"], "hits", "path"), ["MEMORY.md"]);
    assert!(String::from_utf8_lossy(&sandbox.run(&["status"]).stderr).contains("the tier \"dialy\""));
    let usage: serde_json::Value = serde_json::from_slice(&sandbox.run(&["--json", "queue", "--al"]).stdout).unwrap();
    assert_eq!(usage["error"], "unexpected argument '--al' found");
}
