use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::client::Client;
use crate::sandbox::Sandbox;

fn workspace() -> Sandbox {
    Sandbox::new(&[
        ("AGENTS.md", "# Agents\n"),
        ("SOUL.md", "# Soul\n"),
        ("MEMORY.md", "# Memory\n\n- Backups run at 14:00 UTC\n"),
    ])
}

#[test]
fn offers_seven_described_tools_and_none_that_decides() {
    let sandbox = workspace();
    let mut client = Client::start(&sandbox, &[]);
    let answer = client.request("tools/list", json!({}));
    let tools = answer["result"]["tools"].as_array().unwrap();
    let names: Vec<&Value> = tools.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["budget", "context", "log", "next", "propose", "read", "search"]);
    for tool in tools {
        let mut fields = tool["inputSchema"]["properties"].as_object().unwrap().values();
        assert!(tool["description"].is_string() && fields.all(|field| field["description"].is_string()), "{tool}");
    }
    assert!(client.request("tools/call", json!({"name": "apply"}))["error"].is_object());
    assert!(client.finish());
}

#[test]
fn an_agent_reads_logs_and_proposes_and_a_person_approves() {
    let sandbox = workspace();
    let mut client = Client::start(&sandbox, &[]);
    assert!(client.ok("context", json!({})).as_str().unwrap().contains("- Backups run at 14:00 UTC"));
    let logged = client.ok("log", json!({"text": "Staging moved to port 8443"}));
    assert_eq!(logged, json!({"path": "memory/2026-04-20.md", "line": 3, "end_line": 3}));
    assert_eq!(client.ok("search", json!({"query": "staging port", "tier": "daily"}))["hits"][0]["line"], 3);
    client.ok("next", json!({"text": "Half-way through the export"}));
    assert_eq!(client.ok("next", json!({}))["entries"][0]["text"], "Half-way through the export");

    let before = sandbox.files();
    let card = client.ok("propose", json!({"kind": "promote", "place": "memory/2026-04-20.md:3"}));
    assert_eq!(sandbox.files(), before);
    let id = card["id"].as_str().unwrap();
    assert_eq!(sandbox.column(&["queue", id], "proposals", "proposer"), ["scout"]);
    sandbox.ok(&["approve", id]);
    sandbox.ok(&["apply"]);
    let page = client.ok("read", json!({"path": "MEMORY.md", "line": 4}));
    assert_eq!(page["text"], "- Staging moved to port 8443 (2026-04-20)\n");
}

#[test]
fn the_flag_names_the_proposer() {
    let sandbox = workspace();
    Client::start(&sandbox, &["--as", "atlas"]).ok("propose", json!({"text": "Tea at four", "to": "MEMORY.md"}));
    assert_eq!(sandbox.column(&["queue"], "proposals", "proposer"), ["atlas"]);
}

#[test]
fn each_call_sees_the_settings_afresh() {
    let sandbox = workspace();
    let mut client = Client::start(&sandbox, &[]);
    assert_eq!(client.ok("budget", json!({}))["runtime"], "openclaw");
    sandbox.write("memtend.toml", "runtime = \"hermes\"");
    assert_eq!(client.ok("budget", json!({}))["runtime"], "hermes");
    sandbox.write("memtend.toml", "runtime = ");
    assert!(client.error("budget", json!({})).starts_with("memtend.toml: line 1"));
}

#[test]
fn a_long_file_comes_in_pages_that_join_up() {
    let sandbox = workspace();
    let text: String = (0..5000).map(|number| format!("- Fact number {number}\n")).collect();
    sandbox.write("memory/long.md", &text);
    let mut client = Client::start(&sandbox, &[]);
    let first = client.ok("read", json!({"path": "memory/long.md"}));
    let rest = client.ok("read", json!({"path": "memory/long.md", "line": first["end_line"].as_u64().unwrap() + 1}));
    assert_eq!([&first, &rest].map(|page| page["text"].as_str().unwrap()).concat(), text);
    assert!(client.error("read", json!({"path": "memory/long.md", "line": 5001})).contains("5,000 lines"));
}

#[test]
fn secrets_are_masked_even_in_part_of_a_key() {
    let sandbox = workspace();
    let key = "-----BEGIN PRIVATE KEY-----\nQx7Zk2Ab3Cd4Ef5Gh6Ij7\nQx7Zk2Kl8Mn9Op0Qr1St2\nQx7Zk2Uv3Wx4Yz5Ab6Cd7\n-----END PRIVATE KEY-----";
    sandbox.write("MEMORY.md", format!("# Memory\n\n- Router password: Qx7Zk2router\n\n{key}\n"));
    let mut client = Client::start(&sandbox, &[]);
    for (tool, arguments) in [
        ("read", json!({"path": "MEMORY.md", "line": 7, "end_line": 7})),
        ("context", json!({"for": "router"})),
        ("search", json!({"query": "router password"})),
        ("propose", json!({"kind": "move", "place": "MEMORY.md:3", "to": "memory/net.md"})),
        ("search", json!({"query": "x", "limit": "password: Qx7Zk2router"})),
    ] {
        let answer = client.call(tool, arguments).to_string();
        assert!(answer.contains("••••") && !answer.contains("Qx7Zk2"), "{tool}: {answer}");
    }
    let masked_edit = json!({"kind": "edit", "place": "MEMORY.md:3", "text": "Wi-Fi password: ••••••••"});
    assert!(client.error("propose", masked_edit).contains("mask"));
}

#[test]
fn a_key_that_the_runtime_cuts_in_two_stays_masked() {
    let sandbox = workspace();
    let body = "Qx7Zk2Qx7Zk2Qx7Zk2Qx7Zk2Qx7Zk2Qx7Zk2Qx7Zk2Qx7Zk2Qx7Zk2Qx7Zk2abcd\n".repeat(100);
    let filler = "- A plain line\n".repeat(1500);
    sandbox.write("MEMORY.md", format!("{filler}\n-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\n"));
    let context = Client::start(&sandbox, &[]).ok("context", json!({})).to_string();
    assert!(context.contains("truncated") && !context.contains("Qx7Zk2"));
}

#[test]
fn nothing_outside_the_workspace_is_read_or_named() {
    for runtime in ["openclaw", "claude-code", "codex", "plain"] {
        let sandbox = workspace();
        for path in ["../.claude/CLAUDE.md", "../AGENTS.md", "../diary.md", "../away/plan.md", ".env", "README.md"] {
            sandbox.write(path, "- The walrus sleeps at noon\n");
        }
        for path in ["../.openclaw/openclaw.json", "../.claude/settings.json", "../.codex/config.toml", "../.git/HEAD"]
        {
            sandbox.write(path, "{ broken");
        }
        sandbox.write("CLAUDE.md", "@README.md\n");
        sandbox.write("memory/own.md", "- Backups are kept a month\n");
        let links = [("diary.md", "USER.md"), ("away", "memory/projects"), ("atlas/.env", "memory/2026-04-20.md")];
        for (target, link) in links {
            symlink(sandbox.home.join(target), sandbox.root.join(link)).unwrap();
        }
        let mut client = Client::start(&sandbox, &["--runtime", runtime]);
        let mut seen = [
            client.ok("context", json!({"for": "walrus"})),
            client.ok("budget", json!({})),
            client.ok("search", json!({"query": "walrus"})),
        ]
        .map(|answer| answer.to_string())
        .concat();
        let absolute = sandbox.home.join(".claude/CLAUDE.md");
        for path in
            ["USER.md", "memory/projects/plan.md", "../diary.md", ".env", "README.md", absolute.to_str().unwrap()]
        {
            seen += &client.error("read", json!({"path": path}));
            seen += &client.error("propose", json!({"text": "A line", "to": path}));
        }
        seen += &client.error("log", json!({"text": "A line"}));
        assert!(!seen.contains("walrus") && !seen.contains(sandbox.home.to_str().unwrap()), "{runtime}: {seen}");
    }
}

#[test]
fn a_bad_request_gets_an_error_and_the_server_goes_on() {
    let sandbox = workspace();
    let mut client = Client::spawn(&sandbox, &[]);
    let huge = json!({"name": "log", "arguments": {"text": "x".repeat(5 << 20)}});
    let id_first = json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": huge}).to_string();
    let id_last = json!({"method": "tools/call", "params": huge, "jsonrpc": "2.0", "id": "z"}).to_string();
    let deep = "[".repeat(100_000);
    let cases: [(&[u8], Value, i32); 8] = [
        (b"not json", Value::Null, -32700),
        (b"\xff\xfe", Value::Null, -32700),
        (deep.as_bytes(), Value::Null, -32700),
        (br#"{"jsonrpc":"2.0","id":4,"method":"#, json!(4), -32700),
        (b"[]", Value::Null, -32600),
        (br#"{"id":5,"method":12}"#, json!(5), -32600),
        (id_first.as_bytes(), json!(7), -32600),
        (id_last.as_bytes(), json!("z"), -32600),
    ];
    for is_greeted in [false, true] {
        for (line, id, code) in &cases {
            client.send(line);
            let answer = client.receive();
            assert_eq!((&answer["id"], &answer["error"]["code"]), (id, &json!(code)));
        }
        client.send(br#"{"jsonrpc":"2.0","id":9,"result":{}}"#);
        if !is_greeted {
            client.shake_hands();
        }
    }
    for method in ["no/such", "tools/call", "subscriptions/listen"] {
        assert!(client.request(method, json!({"notifications": {}}))["error"].is_object(), "{method}");
    }
    assert!(client.error("log", json!({"text": "x".repeat(1_100_000)})).contains("1 MB"));
    assert!(client.error("log", json!({})).contains("text"));
    assert!(client.error("propose", json!({"kind": "move", "to": "MEMORY.md"})).contains("`place`"));
    assert_eq!(client.ok("log", json!({"text": "Still here"}))["line"], 3);
}

#[test]
fn requests_sent_ahead_are_all_answered_in_order() {
    let sandbox = workspace();
    let mut client = Client::start(&sandbox, &[]);
    for id in 0..20 {
        let params = json!({"name": "log", "arguments": {"text": format!("Step {id}")}});
        client
            .send(json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string().as_bytes());
    }
    assert!(client.finish());
    for id in 0..20 {
        let answer = client.receive();
        assert_eq!((&answer["id"], &answer["result"]["structuredContent"]["line"]), (&json!(id), &json!(id + 3)));
    }
}
