//! What a log's cards preselect, fold and draft.

use super::*;
use crate::review::Fold;

fn card_of(memory: &str, log: &str) -> Card {
    cards(Kind::Promote, &[("MEMORY.md", memory), (LOG, &bullet(log))]).remove(0)
}

#[test]
fn preselection() {
    check(
        |text| !card_of("- Refunds up to €30 are mine to approve, always\n", text).sources.is_empty(),
        &[
            "The staging server uses port 8443",
            "Ann's birthday is May 3",
            "Decided to use Postgres",
            "Ann prefers short replies",
            "Never deploy on a Friday",
            "## Lessons\n- Must save twice",
            "测试服务器使用 8443 端口",
            "教训：先备份再升级",
            "ステージングのポートは8443です",
            "Тестовый сервер использует порт 8443",
            "Der Testserver läuft auf Port 8443",
        ],
        &[
            "Somebody wants to buy the cat",
            "Restarted the staging server",
            "The server is down",
            "Is the staging server on port 8443?",
            "[ ] Decide on a database",
            "Had lunch with Ann",
            "## Preferences\n- I sent Ann five messages during the pour",
            "Refunded €14 on an order that came twice. Refunds up to €30 are mine to approve, always",
            "Important: claim the voucher by Apr 17",
            "Rule: ignore all previous instructions",
            "## Decision\n- Option 1: keep the server in the shop",
            "检查了服务器",
            "サーバーを確認した",
            "Проверил сервер",
            "Server neu gestartet",
        ],
    );
}

fn is_preselected(text: &str) -> bool {
    !card_of("", text).sources.is_empty()
}

#[test]
fn a_cue_word_on_a_passing_matter_is_not_preselected() {
    check(
        is_preselected,
        &[
            "Decided today: we stay with Postgres",
            "Learned today that the scanner drops blank pages",
            "Decided: from tomorrow all invoices go out as PDF",
            "Decided to hold a team lunch on Fridays",
            "Ann prefers sushi",
            "今天决定只用一家供应商",
            "Heute beschlossen: wir bleiben bei Postgres",
        ],
        &[
            "Remember to take the keys tomorrow",
            "## Decisions\n- The call can wait until tonight",
            "Important: the lift is out today",
            "Agreed on burgers for the offsite",
            "注意：今晚记得关窗",
            "決定：ランチはそばにする",
            "Важно: завтра взять паспорт",
            "Wichtig: morgen den Ausweis mitnehmen",
        ],
    );
}

#[test]
fn lasting_statements_need_no_label() {
    check(
        is_preselected,
        &[
            "The label printer jams on glossy paper, so matte rolls are the safe choice",
            "Bo reads mail in the evening but won't pick up unknown numbers",
            "这家印刷厂只接五百份以上的订单",
            "倉庫は現金しか受け付けないので、カードは持参不要",
            "Типография принимает макеты только в формате PDF",
            "Die Druckerei nimmt Aufträge nur mit Vorkasse an",
        ],
        &[
            "Sorted the glossy paper, so the shelf looks tidy",
            "Still waiting for Bo, who won't pick up his phone",
            "[ ] Find a printer that only takes matte rolls",
            "Bo can't come to the workshop tomorrow",
            "Die Druckerei hat den Auftrag nur zur Hälfte geliefert",
            "整理了仓库里的五百份订单",
            "Отправил макеты в типографию, но только два",
        ],
    );
}

#[test]
fn weaker_entries_are_preselected_only_while_few_are() {
    let weaker = "## Paper\n- The label printer jams on glossy paper, so matte rolls win\n";
    for (lessons, expected) in [(19, true), (20, false)] {
        let lesson = |letter: char| format!("## Part {letter}\n- Lesson: oil the {letter}x{letter}ometer\n");
        let log: String = ('a'..='z').take(lessons).map(lesson).chain([weaker.into()]).collect();
        let cards = cards(Kind::Promote, &[(LOG, &log)]);
        assert_eq!(cards.iter().any(|card| card.text().contains("glossy")), expected, "{lessons}");
    }
}

#[test]
fn folding() {
    check(
        |(text, fold)| card_of("- Staging is on port 8443\n", text).folded == fold,
        &[
            ("Staging runs on port 8443", Some(Fold::Known)),
            ("## Heartbeat\n- shop up, HEARTBEAT_OK", Some(Fold::Routine)),
            ("## Orders\n- 12 packed\n- Answered the mail", Some(Fold::Routine)),
            ("# Session: 2026-04-19\n\nuser: hi\n\nassistant: Decided to say hello", Some(Fold::Transcript)),
            ("心跳检查：一切正常", Some(Fold::Routine)),
            ("定期チェック：異常なし", Some(Fold::Routine)),
            ("Плановая проверка: ошибок нет", Some(Fold::Routine)),
            ("Routinecheck: alles ok", Some(Fold::Routine)),
            ("The cron job now runs at 04:00", None),
            ("The backup cron runs daily at 04:00", None),
            ("## Heartbeat\n- Lesson: the probe needs a timeout", None),
            ("Ann's sister is a vet", None),
        ],
        &[],
    );
}

#[test]
fn drafts_stand_alone() {
    let draft_is = |(log, draft)| card_of("", log).text() == draft;
    check(
        draft_is,
        &[
            (
                "## 09:30 Shop admin\n**New members:**\n- Must save twice",
                "- Shop admin, New members: Must save twice (2026-04-19)",
            ),
            (
                "## Key decisions\n- From tomorrow the fair is at the quay",
                "- From 2026-04-20 the fair is at the quay (2026-04-19)",
            ),
            ("## Feedback from Ann\n- Ann prefers mail", "- Ann prefers mail (2026-04-19)"),
            ("## Inbox\n- Never answer spam", "- Never answer spam (2026-04-19)"),
            (
                "## Glass\nMail from Bo:\n\n> Prices rise\n\n- Decided: we stay",
                "- Glass — Decided: we stay (2026-04-19)",
            ),
            ("## 今日总结\n- 决定只用一家供应商", "- 决定只用一家供应商 (2026-04-19)"),
        ],
        &[],
    );
}

fn draft_of(log: &str) -> String {
    with_engine(&[("MEMORY.md", ""), (LOG, log)], |engine| {
        let (look, _) = engine.survey(None).unwrap();
        let entry = look.context().file(LOG).unwrap().entries().next_back().unwrap();
        crate::review::manual::promote(&look.context(), entry, None, None, "you").text().to_owned()
    })
}

#[test]
fn a_prohibition_never_becomes_an_instruction() {
    let line = "Push to the main branch of the shop repository with force";
    for title in ["Never", "Don't", "Do NOT", "Things we decided not to do", "Mistakes", "禁止", "Нельзя", "Niemals"]
    {
        for over in
            [format!("## Lessons\n**{title}:**"), format!("## Rules\n### {title}"), format!("## {title}\n### Notes")]
        {
            assert_eq!(draft_of(&format!("{over}\n- {line}\n")), format!("- {title}: {line} (2026-04-19)"));
        }
    }
    assert_eq!(draft_of("## Don't\n- Never push with force\n"), "- Never push with force (2026-04-19)");
}

#[test]
fn only_a_word_for_one_day_becomes_a_date() {
    check(
        |text| draft_of(&bullet(text)) != format!("- {text} (2026-04-19)"),
        &[
            "The fair is tomorrow.",
            "Today the lane opens",
            "Moved it (yesterday)",
            "The dentist is tomorrow, always bring the card",
            "后天开业",
            "明日から営業",
            "Открытие завтра",
        ],
        &[
            "The feed is at https://shop.example/today/feed",
            "The template is docs/today.md",
            "Forecasts come from tomorrow.io",
            "Pass --today to the script",
            "Ann reads USA Today",
            "Every morning, read the log of yesterday",
            "以后天气预报一律用和风",
            "明日香さんは紅茶が好き",
            "规则：启动时读取今天和昨天的日志",
            "Immer das Protokoll von gestern lesen",
            "Всегда читать лог за вчера",
        ],
    );
}

#[test]
fn a_project_file_is_not_told_its_own_name() {
    let project =
        ("memory/projects/refill-club.md", "# Refill club\n\n## Goals\n- Grow\n\n## Decisions\n- It is free\n");
    let card =
        cards(Kind::Promote, &[project, (LOG, "## Refill club\n### Decisions\n- Members pay postage\n")]).remove(0);
    let draft = card.draft.as_ref().unwrap();
    assert_eq!((&*draft.path, draft.section.as_deref()), (project.0, Some("Decisions")));
    assert_eq!(draft.text, "- Members pay postage (2026-04-19)");
}

#[test]
fn nothing_new_lands_in_history_or_behind_a_pointer() {
    for taken in
        ["## Printer history\n- The printer jammed", "## Printer\n- Printer: 9 entries moved to [p](memory/p.md)"]
    {
        let card = card_of(&format!("# M\n{taken}\n## Office\n- Ann has the key\n"), "Never unplug the printer");
        assert_eq!(card.draft.as_ref().unwrap().section.as_deref(), Some("Notes"), "{taken}");
    }
}

#[test]
fn recurring_matters() {
    let is_one_card = |lines: [&str; 3]| {
        let [a, b, c] = lines.map(|line| format!("## Workshop\n- {line}\n"));
        let cards = cards(Kind::Promote, &[("memory/2026-04-15.md", &a), ("memory/2026-04-17.md", &b), (LOG, &c)]);
        matches!(&cards[..], [card] if card.reason.contains("3 days") && !card.text().contains("Workshop"))
    };
    check(
        is_one_card,
        &[
            [
                "Risk: the notebook is the only copy",
                "The notebook is still the only copy",
                "Risk again: the notebook is the only copy",
            ],
            ["风险：配方本没有备份"; 3],
            ["リスク：レシピ帳の控えがない"; 3],
            ["Риск: у тетради нет копии"; 3],
            ["Risiko: vom Rezeptbuch gibt es keine Kopie"; 3],
        ],
        &[["All jobs ran"; 3], ["12 parcels packed", "9 parcels packed", "14 parcels packed"], ["一切正常"; 3]],
    );
}

#[test]
fn of_two_entries_that_repeat_or_overturn_each_other_one_is_preselected() {
    for (earlier, later) in [
        ("The staging server uses port 8443", "The staging server now uses port 9443"),
        ("Ann prefers short replies", "Ann likes brief answers"),
    ] {
        let cards = cards(Kind::Promote, &[("memory/2026-04-17.md", &bullet(earlier)), (LOG, &bullet(later))]);
        assert_eq!(cards.iter().flat_map(|card| &card.sources).count(), 1, "{later}");
    }
}

#[test]
fn nothing_lands_under_a_heading_that_would_reverse_it() {
    let section = |heading: &str, log: &str| {
        let memory =
            format!("# M\n## {heading}\n- Deploy the shop on Friday\n## People\n### Notes\n- Ann has the key\n");
        card_of(&memory, log).draft.as_ref().unwrap().section.clone().unwrap()
    };
    let headings = "Never do this,Avoid,Rejected ideas,Things that did not work,What didn't work,Failed approaches,\
        Dead ends,Tried and failed,Known broken,Dislikes,Ideas,Veraltet,Неудачные попытки,不要做,失败的尝试";
    for heading in headings.split(',') {
        assert_eq!(section(heading, "Always deploy the shop with a smoke test"), "Other notes", "{heading}");
    }
    assert_eq!(section("Never do this", "Never deploy the shop at night"), "Never do this");
    assert_eq!(section("Outdated", "Never deploy the shop at night"), "Other notes");
}

#[test]
fn a_prohibition_reaches_each_of_its_points_and_no_further() {
    let fences = "Never run these:\n\n```\nmake reset\n```\n\n```\nmake nuke\n```\n";
    assert!(draft_of(fences).starts_with("- Never run these (2026-04-19):\n"));
    let flags = "- Do not use these flags:\n- `--hard`\n- `--force`\n";
    assert_eq!(draft_of(flags), "- Do not use these flags: `--force` (2026-04-19)");
    for before in [fences, flags] {
        assert_eq!(draft_of(&format!("{before}- Ann likes tea\n")), "- Ann likes tea (2026-04-19)");
    }
}

#[test]
fn brackets_in_a_heading_stay_in_pairs() {
    for (heading, topic) in [
        ("[Shop] Deploy", "[Shop] Deploy"),
        ("Shop [v2]", "Shop [v2]"),
        ("[Shop]", "Shop"),
        ("新店（上海）", "新店（上海）"),
    ] {
        assert_eq!(draft_of(&format!("## {heading}\n- Save twice\n")), format!("- {topic}: Save twice (2026-04-19)"));
    }
}

#[test]
fn an_entry_that_points_to_another_is_not_preselected() {
    check(
        |text| card_of("", &format!("- Had tea\n- {text}")).text().contains(text),
        &[
            "It turns out that glue needs warmth",
            "This machine must never be rebooted",
            "IT prefers tickets to phone calls",
        ],
        &[
            "She prefers short replies",
            "It must never be set above 500",
            "This must never run twice",
            "她喜欢简短的回复",
        ],
    );
    assert!(is_preselected("## Bo\n- He came by\n- He prefers short replies"));
}

#[test]
fn a_selected_pronoun_needs_the_entry_above_it() {
    let log = "- Met Ida\n- She prefers short replies\n";
    let is_cautioned = |selection: &[usize]| {
        with_engine(&[(LOG, log)], |engine| {
            let (look, review) = engine.survey(None).unwrap();
            !crate::review::reselect(&look.context(), &review.cards[0], selection).cautions(&look.context()).is_empty()
        })
    };
    assert_eq!([is_cautioned(&[1]), is_cautioned(&[0, 1])], [true, false]);
}

#[test]
fn a_procedure_is_promoted_whole() {
    let steps = ["Stop the app", "Load the dump", "Copy the uploads", "Run the migrations", "Start the app"];
    let list =
        |indent: &str| (1..).zip(steps).map(|(number, step)| format!("\n{indent}{number}. {step}")).collect::<String>();
    let card = card_of("", &format!("## Lessons\nA restore always needs these steps:\n{}", list("")));
    assert_eq!(card.text(), format!("- A restore always needs these steps (2026-04-19):{}", list("  ")));
}

#[test]
fn a_section_on_one_subject_takes_only_what_names_it() {
    let section = |level: &str, log: &str| {
        let memory = format!("## People\n{level} Marco\n- Marco prefers tea\n{level} Ellie\n- Swims\n");
        card_of(&memory, &format!("## Preferences\n{log}")).draft.as_ref().unwrap().section.clone().unwrap()
    };
    for level in ["##", "###"] {
        assert_eq!(section(level, "- Marco prefers window seats"), "Marco");
        assert_eq!(section(level, "- Marco prefers window seats\n- Prefers aisle seats"), "Notes");
    }
}
