//! What moves between tiers.

use super::*;

#[test]
fn finished_tasks() {
    check(
        |text| has_card(Kind::Archive, &[(NOW, &bullet(text))]),
        &[
            "[x] Order envelopes",
            "~~Order envelopes~~",
            "~~Order envelopes~~ ordered on Monday",
            "~~订信封~~ 周一订好了",
            "~~Umschläge bestellen~~ gestern erledigt",
            "~~Заказать конверты~~ заказал в среду",
            "DONE: order envelopes",
            "Order envelopes (done)",
            "# Now\n## Tasks\n- ✅ Order envelopes",
            "# Now\n## Done\n- Ordered envelopes",
            "✅ 数据迁移已完成",
            "完了：請求書の送付",
            "Готово: отправить счёт",
            "Rechnung schicken – erledigt",
        ],
        &[
            "[ ] Order envelopes",
            "[x] Renew the certificate\n  - Never use the wildcard for the shop",
            "[x] Move house\n  - [ ] Tell the bank",
            "~~Order envelopes~~ still waiting for the price",
            "~~Meet on Monday~~ moved to Friday",
            "~~Ann~~ Bo orders the envelopes",
            "✅ Backups verified",
            "# Now\n## Tasks\n- ✅ Allowed to push to main",
            "Get the import done",
            "✅ Import 80% complete",
            "✅ 数据迁移未完成",
            "請求書の送付は未完了",
            "Отчёт ещё не готов",
            "Rechnung schicken – nicht erledigt",
        ],
    );
}

#[test]
fn finished_projects() {
    check(
        |text| has_card(Kind::Archive, &[(ACTIVE, &format!("# Active\n## Projects\n{text}\n"))]),
        &[
            "### Audit\n- Status: completed",
            "### Audit (done)\n- Two findings",
            "### 审计\n- 状态：已完成",
            "### 監査（完了）\n- 指摘は二件",
            "### Аудит\n- Статус: завершён",
            "### Prüfung\n- Status: abgeschlossen",
        ],
        &[
            "### Audit\n- Status: 80% complete",
            "### Audit\n- Status: completed\n- [ ] Send the report",
            "### Audit\n- Status: to be completed by June",
            "### 監査\n- ステータス: 完了予定",
            "### 审计\n- 状态：预计六月完成",
            "### Complete the audit\n- Two findings",
            "### 审计\n- 状态：未完成",
            "### 監査\n- ステータス：進行中",
            "### Аудит\n- Статус: не завершен",
            "### Prüfung\n- Status: fast fertig",
        ],
    );
}

#[test]
fn aged_entries() {
    check(
        |(path, text)| has_card(Kind::Archive, &[(path, &bullet(text))]),
        &[
            (NOW, "2026-04-01: The lane is dug up"),
            (ACTIVE, "2026-03-01: Talked to the printer"),
            (ACTIVE, "2026年3月1日：和供应商开会"),
            (ACTIVE, "2026-03-01: 印刷所と打ち合わせ"),
            (ACTIVE, "01.03.2026: Говорили с типографией"),
            (ACTIVE, "Mit der Druckerei gesprochen (2026-03-01)"),
        ],
        &[
            (NOW, "2026-04-18: The lane is dug up"),
            (ACTIVE, "2026-04-01: Talked to the printer"),
            (ACTIVE, "Talked to the printer"),
            (ACTIVE, "2026-01-01: Retired, do not recreate"),
            (ACTIVE, "[ ] 2026-01-01: Ring the printer"),
            (ACTIVE, "2026-01-01: TODO ring the printer"),
            (ACTIVE, "2026-01-01: [ ] Ring the printer"),
            (ACTIVE, "2026年1月1日：待办 给印刷厂打电话"),
            (ACTIVE, "TODO: ring the printer (2026-01-01)"),
            (ACTIVE, "2026-03-01: The fair is on May 9"),
            (ACTIVE, "2026-01-01：禁止在周五发布"),
            (ACTIVE, "2026-01-01: 必ず確認を取る"),
            (ACTIVE, "2026-01-01: Никогда не удалять журналы"),
            (ACTIVE, "2026-01-01: Niemals freitags ausrollen"),
            ("MEMORY.md", "2025-01-01: Talked to the printer"),
        ],
    );
}

#[test]
fn lasting_archive_entries() {
    check(
        |text| has_card(Kind::Move, &[(ARCHIVE, &bullet(text))]),
        &[
            "2026-02-01: Decided to keep one supplier",
            "2026-02-01：教训：先备份再升级",
            "2026-02-01: 方針：仕入先は一社にする",
            "2026-02-01: Решили оставить одного поставщика",
            "2026-02-01: Entscheidung: nur ein Lieferant",
        ],
        &[
            "2026-04-01: Decided to keep one supplier",
            "2026-02-01: Booked the stall",
            "2026-02-01: Decided to keep one supplier (archived 2026-04-19)",
            "### Audit (archived 2026-04-19)\n- 2026-02-01: Decided to keep one supplier",
        ],
    );
}

#[test]
fn machine_promoted_fragments() {
    check(
        |text| has_card(Kind::Demote, &[("MEMORY.md", text)]),
        &[
            "## Promoted From Short-Term Memory (2026-04-12)\n\n<!-- openclaw-memory-promotion:memory:memory/2026-04-01.md:4:4 -->\n- 心跳正常 [score=0.871 recalls=6 source=memory/2026-04-01.md:4-4]\n",
        ],
        &["## People\n- Ann was promoted to manager, score=9\n"],
    );
}

#[test]
fn triage_suggests_a_destination() {
    let goes_to = |(text, path)| {
        let cards = cards(Kind::Triage, &[("MEMORY.md", "# M\n"), ("memory/tiers/NEXT.md", &bullet(text))]);
        cards[0].target() == Some(path)
    };
    const REFERENCE: &str = "memory/tiers/REFERENCE.md";
    check(
        goes_to,
        &[
            ("[ ] Finish the import", NOW),
            ("[x] Upload the photos", ARCHIVE),
            ("2026-03-01: Jonas comes early", ARCHIVE),
            ("Ann prefers mail to chat", "MEMORY.md"),
            ("Decided: one supplier only", REFERENCE),
            ("Website project: the design is half there", ACTIVE),
            ("Restarted the printer", "memory/2026-04-20.md"),
            ("Important: take the keys tomorrow", NOW),
            ("Don't push yet, the tests are red", NOW),
            ("Do not reply to Tom until Ida has read the draft", NOW),
            ("## Today only\n- Never use the side door", NOW),
            ("先不要推送", NOW),
            ("Never push on a Friday", REFERENCE),
            ("# N\n1. Run the migration\n2. Start the worker", NOW),
            ("导入已完成", ARCHIVE),
            ("Tables: 7 of 7 done", ARCHIVE),
            ("方針：仕入先は一社", REFERENCE),
            ("Проект сайта: дизайн в работе", ACTIVE),
            ("Import noch nicht fertig", NOW),
        ],
        &[
            ("Deploy when the build is done", ARCHIVE),
            ("The import is half done", ARCHIVE),
            ("Tables: 3 of 7 done", ARCHIVE),
            ("Done: 3 of 7 tables", ARCHIVE),
            ("Steps 1-3 done, step 4 next", ARCHIVE),
            ("已完成 3/10", ARCHIVE),
            ("3 von 7 Tabellen fertig", ARCHIVE),
            ("Saving the text to `memory/projects/club.md`", ACTIVE),
        ],
    );
}

#[test]
fn a_note_takes_its_lead_in_and_subheading_along() {
    check(
        |(next, draft)| cards(Kind::Triage, &[("memory/tiers/NEXT.md", next)])[0].text() == draft,
        &[
            ("# Next\n## Partial Work\n- Sent the draft\n", "- Sent the draft"),
            ("# Next\n## Notes\n**Do NOT:**\n- empty the bucket\n", "- Do NOT: empty the bucket"),
            ("# Next\n## Partial Work\n### Acme invoice\n- [ ] Send it\n", "- [ ] Acme invoice: Send it"),
            ("# Next\n## If Interrupted\n- Send it\n", "- Send it"),
            ("# Next\n## Next steps\n- Send it\n", "- Send it"),
            ("# Next\n## Done when\n- All tests pass\n", "- Done when: All tests pass"),
            ("# Next\n## Later\n- Drop the table\n", "- Later: Drop the table"),
            ("# Next\n## Today only\n- Use the side door\n", "- Today only: Use the side door"),
            ("# Next\n## Billing\n### Done\n- Copied\n", "- Copied (Billing, Done, archived 2026-04-20)"),
            ("# Next\n## 下一步\n- 发邮件\n", "- 发邮件"),
            ("# Next\n## Only after Ida confirms\n- Send it\n", "- Only after Ida confirms: Send it"),
            ("# Next\n## If the deploy fails\n- Roll back\n", "- If the deploy fails: Roll back"),
            ("# Next\n## Staging server\n### Disk\n- Wipe it\n", "- Staging server, Disk: Wipe it"),
            ("# Next\n## 等王芳确认后\n- 发邮件\n", "- 等王芳确认后: 发邮件"),
            ("# Next\n## 不要做\n- 清空存储桶\n", "- 不要做: 清空存储桶"),
        ],
        &[],
    );
}

#[test]
fn a_note_finds_its_section_whether_or_not_the_file_exists() {
    for (note, path, section) in [
        ("Website project: the design is half there", ACTIVE, "Projects"),
        ("Проект сайта: дизайн в работе", ACTIVE, "Projects"),
        ("Decided: one supplier only", "memory/tiers/REFERENCE.md", "Decisions"),
        ("方針：仕入先は一社", "memory/tiers/REFERENCE.md", "Decisions"),
        ("Lesson: oil the press first", "memory/tiers/REFERENCE.md", "Patterns"),
        ("[ ] Finish the import", NOW, "Tasks"),
        ("Import noch nicht fertig", NOW, "Recent context"),
        ("Restarted the printer", "memory/2026-04-20.md", "From NEXT.md"),
    ] {
        let (note, template) = (bullet(note), crate::workspace::templates::starting_text(path));
        let files = [("memory/tiers/NEXT.md", note.as_str()), (path, &template)];
        for files in [&files[..1], &files] {
            let draft = cards(Kind::Triage, files)[0].draft.clone().unwrap();
            assert_eq!((&*draft.path, draft.section.as_deref()), (path, Some(section)), "{note}");
        }
    }
}

#[test]
fn only_what_lasts_moves_on_from_the_archive() {
    check(
        |text| has_card(Kind::Move, &[(ARCHIVE, &format!("- 2026-02-01: {text}\n"))]),
        &["Decided to keep one supplier", "决定以后不在办公室吃饭"],
        &[
            "Agreed on sushi for the launch party",
            "Important: call Bo tomorrow",
            "Решили заказать пиццу",
            "决定晚饭去吃火锅",
        ],
    );
}

#[test]
fn a_project_note_goes_to_its_project_or_to_none() {
    let active =
        "# Active\n## Projects\n### Fog ink\n- The launch waits for labels\n### Refill club\n- Bottles come back\n";
    for (note, section) in [
        ("Refill club project: the launch waits for labels", "Refill club"),
        ("Website project: the launch waits for labels", "Notes"),
    ] {
        let cards = cards(Kind::Triage, &[(ACTIVE, active), ("memory/tiers/NEXT.md", &bullet(note))]);
        assert_eq!(cards[0].draft.as_ref().unwrap().section.as_deref(), Some(section));
    }
}

#[test]
fn a_note_comes_with_its_evidence() {
    let files = [
        ("memory/tiers/NEXT.md", "- The welcome mail is in `drafts/a.md`, and half of it in `drafts/b.md`\n"),
        ("drafts/a.md", "Dear member\n"),
        ("MEMORY.md", "- The welcome mail is signed by Ann\n- The kettle is new\n"),
        (LOG, "- one\n- two\n- three\n- four\n"),
    ];
    let evidence = with_engine(&files, |engine| {
        let (look, _) = engine.survey(None).unwrap();
        engine.evidence(&look, look.context().file(files[0].0).unwrap().entry(0))
    });
    let texts = |sources: Vec<crate::review::Source>| sources.into_iter().map(|source| source.text).collect::<Vec<_>>();
    assert_eq!(texts(evidence.last_lines), ["two", "three", "four"]);
    assert_eq!(texts(evidence.related), ["The welcome mail is signed by Ann"]);
    assert_eq!(evidence.files, [("drafts/a.md".into(), true), ("drafts/b.md".into(), false)]);
}
