//! Secrets that span several blocks, or stand in a heading.

use crate::sandbox::Sandbox;

const BODY: &str = "Qx7Zk2LmQx7Zk2LmQx7Zk2LmQx7Zk2Lm";

/// Keys with a blank line in them, whole and cut off.
fn keys() -> [String; 3] {
    let mark = |edge: &str, kind: &str| format!("-----{edge} {}-----", kind.replace('_', "PRIVATE KEY"));
    let (pgp, rsa) = ("PGP _ BLOCK", "RSA _");
    [
        format!("{}\n\n{BODY}\n=AbCd\n{}\n", mark("BEGIN", pgp), mark("END", pgp)),
        format!("{}\nProc-Type: 4,ENCRYPTED\n\n{BODY}\n\n{}\n", mark("BEGIN", rsa), mark("END", rsa)),
        format!("{}\n\n{BODY}\n", mark("BEGIN", pgp)),
    ]
}

fn write_everything(sandbox: &Sandbox) {
    sandbox.ok(&["approve", "--all"]);
    sandbox.ok(&["apply"]);
}

#[test]
fn a_key_with_a_blank_line_is_masked_and_redacted_whole() {
    for key in keys().into_iter().flat_map(|key| [format!("```\n{key}```\n"), key]) {
        let sandbox =
            Sandbox::new(&[("MEMORY.md", &format!("## Signing\n\nSign with this:\n\n{key}\n- Ann has it\n"))]);
        for command in [&["search", "signing key"][..], &["queue", "--json"], &["check"]] {
            assert!(!String::from_utf8_lossy(&sandbox.run(command).stdout).contains("Zk2Lm"), "{command:?} {key}");
        }
        write_everything(&sandbox);
        let text = sandbox.read("MEMORY.md");
        assert!(!text.contains("Zk2Lm") && text.ends_with("- Ann has it\n"), "{text}");
    }
}

#[test]
fn no_part_of_it_is_promoted() {
    for key in keys() {
        let sandbox = Sandbox::new(&[("memory/2026-04-19.md", &format!("## Decisions\n\n{key}"))]);
        let line = key.lines().position(|line| line == BODY).unwrap() + 3;
        sandbox.approve(&["promote", &format!("memory/2026-04-19.md:{line}")]);
        sandbox.ok(&["apply"]);
        assert!(!sandbox.read("MEMORY.md").contains("Zk2Lm"), "{key}");
    }
}

#[test]
fn a_new_entry_does_not_bring_a_redacted_heading_back() {
    let sandbox = Sandbox::new(&[("MEMORY.md", &format!("# M\n\n## Keys sk-proj-{BODY}\n- Mara likes tea\n"))]);
    sandbox.approve(&["add", "Mara brews her tea green", "--to", "MEMORY.md"]);
    write_everything(&sandbox);
    let expected = "# M\n\n## Keys [REDACTED]\n- Mara likes tea\n- Mara brews her tea green\n";
    assert_eq!(sandbox.read("MEMORY.md"), expected);
}

#[test]
fn a_password_in_escaped_json_is_reported_and_redacted() {
    let (path, said) = ("memory/immediate/a.json", r"\u043f\u0430\u0440\u043e\u043b\u044c: Qx7\u00fcZk2");
    let conversation = |said: &str| format!(r#"{{"context": [{{"role": "user", "content": "{said}"}}]}}"#);
    let sandbox = Sandbox::new(&[(path, &conversation(said))]);
    assert!(sandbox.column(&["check"], "findings", "code").contains(&"secret".into()));
    sandbox.ok(&["approve", "--all", "--kind", "redact"]);
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.read(path), conversation(&said.replace(r"Qx7\u00fcZk2", "[REDACTED]")));
    assert!(!sandbox.ok(&["history", "1"]).contains("Zk2"));
}
