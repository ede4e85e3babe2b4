//! Updates, merges and deadlines.

use super::*;

fn updates(old: &str, newer: &str) -> Vec<Card> {
    cards(Kind::Update, &[("MEMORY.md", &bullet(old)), (LOG, &bullet(newer))])
}

#[test]
fn changed_values() {
    check(
        |(old, newer)| !updates(old, newer).is_empty(),
        &[
            ("Backups run at 14:00 UTC", "backup now runs at 16:00"),
            ("Backups run at 14:00 UTC", "## Today\n- Backups now run at 16:00"),
            ("Backups run at 14:00 UTC", "Decided: backups run at 16:00 UTC"),
            ("Backups run at 14:00 UTC", "Moved the backup from 14:00 to 16:00 because it clashed with the import"),
            ("Nightly backup runs at 02:00 UTC", "Backup time changed to 04:30 UTC"),
            ("Staging is on port 8443", "Staging port is 9443"),
            ("The staging server uses port 8443", "Staging moved to port 9443"),
            ("The API rate limit is 100 requests per minute", "API rate limit raised to 500 requests per minute"),
            ("Rent is €900 a month", "Rent went up to €950"),
            ("Team standup is at 9am", "Standup moved to 10am"),
            ("The weekly sync is on Tuesdays", "The weekly sync is now on Thursday"),
            ("Production runs Postgres 14", "Upgraded production to Postgres 16"),
            ("The NAS is at 192.168.1.20", "The NAS is now at 192.168.1.35"),
            ("The morning briefing is at 07:30", "Sam asked to move the morning briefing to 08:00"),
            ("The package manager is npm", "Switched the package manager from npm to pnpm"),
            ("The email digest is enabled", "Disabled the email digest"),
            ("The build image has Node 20.9", "The build image now has Node 22.1.3"),
            ("- Test Redis is 6.2\n- Live Redis is 6.2", "Test Redis is now 7.4, live follows in May"),
            ("The account manager at Acme is Ida Berg", "Tom Reyes is now the account manager at Acme"),
            ("Boxes come from Kartonia", "Boxes now come from Packwell, Kartonia was late too often"),
            ("纸箱供应商是华丰", "纸箱供应商改用永兴，华丰太慢"),
            ("Unser Steuerberater in Bonn ist Jan Roth", "Eva Kern ist jetzt unser Steuerberater in Bonn"),
            ("Choir practice is Mondays at 18:00", "Choir practice moved to Thursdays at 19:30"),
            ("小明的游泳课在每周二下午4点", "教练说小明的游泳课改到周四晚上6点"),
            ("Sam lives in Lisbon", "Sam moved to Porto"),
            ("Anna is the team lead", "Carl is now the team lead"),
            ("Ann prefers tabs over spaces", "Ann now prefers spaces over tabs"),
            ("默认模型是 qwen-max", "默认模型换成 glm-5"),
            ("Ann prefers dark mode", "Ann now prefers light mode"),
            ("The default model is Sonnet", "The default model is now Opus"),
            ("Auto-merge is allowed on the main branch", "Auto-merge is not allowed on the main branch"),
            ("# M\n## Hosts\n### Staging\n- Port: 8443", "Staging port is now 9443"),
            ("Backups run at 14:00 UTC", "## Backups\n- Moved to 16:00"),
            ("数据库备份每天 14:00 运行", "数据库备份改为每天 16:00 运行"),
            ("测试服务器端口是 8443", "测试服务器端口现在是 9443"),
            ("バックアップは毎日14:00に実行する", "バックアップを16:00に変更した"),
            ("Резервное копирование запускается в 14:00", "Резервное копирование теперь в 16:00"),
            ("Das Backup läuft täglich um 14:00 Uhr", "Das Backup läuft jetzt um 16:00 Uhr"),
        ],
        &[
            ("Backups run at 14:00 UTC", "Backup ran at 14:03 today"),
            ("The upload limit is 20 MB", "## Rejected proposals\n- The upload limit is now 50 MB"),
            ("The upload limit is 20 MB", "## Ideas\n- The upload limit is now 50 MB"),
            ("## Outdated\n- The upload limit is 20 MB", "The upload limit is now 50 MB"),
            ("Backups run at 14:00 UTC", "Should we move backups to 16:00?"),
            ("Backups run at 14:00 UTC", "Maybe backups now run better at 16:00"),
            ("Backups run at 14:00 UTC", "Backups run at 2pm UTC"),
            ("Backups run at 14:00 UTC", "Photo backups now run at 16:00"),
            ("Backups run at 14:00 UTC", "Backups are now kept for 30 days"),
            ("Staging is on port 8443", "Production is now on port 443"),
            ("The staging server uses port 8443", "The staging database now uses port 5433"),
            ("Batch 101 gave 90 bottles", "Batch 102 gave 120 bottles"),
            ("The account manager at Acme is Ida Berg", "Tom Reyes is now the account manager at Globex"),
            ("The account manager at Acme is Ida Berg", "The account manager at Acme now answers faster"),
            ("Boxes come from Kartonia", "Labels now come from Packwell, Kartonia was late too often"),
            ("Anna is on the night shift", "Carl is now on the night shift"),
            ("Ann has 2 dogs", "Ann now has 3 cats"),
            ("Ann prefers tea", "Ann now works at Acme"),
            ("Invoice 1041 goes to Acme", "Invoice 1042 goes to Acme"),
            ("The 30 ml bottle costs €0.62", "The 50 ml bottle now costs €0.80"),
            ("# M\n## Hosts\n### Staging\n- Port: 8443", "The port is now 443"),
            ("测试服务器端口是 8443", "生产服务器端口现在是 443"),
            ("バックアップは毎日14:00に実行する", "会議を16:00に変更した"),
            ("Тестовый сервер работает на порту 8443", "Боевой сервер теперь на порту 443"),
            ("Das Backup läuft täglich um 14:00 Uhr", "Das Backup lief heute um 14:05 Uhr"),
        ],
    );
}

#[test]
fn resolved_problems() {
    check(
        |(old, newer)| !updates(old, newer).is_empty(),
        &[
            ("push still failing", "push fixed"),
            ("Git push is still failing (auth error)", "Push fixed after rotating the deploy key"),
            ("Git push to origin is still failing", "Fixed git push: the key had expired"),
            ("The stock sync is broken", "Fixed the stock sync by dropping the photos"),
            ("The mail server is down", "Mail server is back up"),
            ("The login test is flaky", "The login test is no longer flaky"),
            ("`nightly` is flaky", "Pinned the clock in `nightly`, green again"),
            ("Search crashes on empty input (OPS-41)", "OPS-41 is closed"),
            ("扫码枪用不了", "换线后扫码枪能用了"),
            ("Die Zahlung an Roth steckt fest", "Die Bank hat die Zahlung an Roth freigegeben"),
            ("Сайт зависает", "Сайт больше не зависает"),
            ("プリンターが使えない", "プリンターが使えるようになった"),
            ("推送仍然失败", "推送已修复"),
            ("プッシュがまだ失敗する", "プッシュは修正済み"),
            ("Синхронизация всё ещё не работает", "Синхронизация исправлена"),
            ("Der Export ist immer noch kaputt", "Export repariert"),
        ],
        &[
            ("push still failing", "push not fixed yet"),
            ("push still failing", "Fixed the push notification icon"),
            ("push still failing", "login fixed"),
            ("Search crashes on empty input (OPS-41)", "OPS-42 is closed"),
            ("Search crashes on empty input (OPS-41)", "OPS-41 is not closed"),
            ("Releases are signed by Ann (OPS-41)", "OPS-41 is closed"),
            ("The side road is blocked", "The side road is closed"),
            ("扫码枪用不了", "扫码枪又不能用了"),
            ("Die Zahlung an Roth steckt fest", "Die Zahlung an Roth wurde nicht freigegeben"),
            ("If the push fails, rotate the key", "push fixed"),
            ("Payment errors have a file of their own", "Fixed payment errors"),
            ("The staging deploy is broken", "Production deploy fixed"),
            ("推送仍然失败", "推送问题尚未解决"),
            ("プッシュがまだ失敗する", "ログインは修正済み"),
            ("Синхронизация всё ещё не работает", "Синхронизация не исправлена"),
            ("Der Export ist immer noch kaputt", "Import repariert"),
        ],
    );
}

#[test]
fn an_update_keeps_what_else_the_entry_says() {
    let cards = updates("Backups run at 14:00 UTC and go to the vault (2026-01-05)", "backup now runs at 16:00");
    assert_eq!(cards[0].text(), "- Backups run at 16:00 UTC and go to the vault (2026-04-19)");
    assert_eq!(cards[0].reason, "memory/2026-04-19.md:1 says 16:00 where MEMORY.md:1 (2026-01-05) says 14:00.");
}

#[test]
fn an_update_keeps_other_sentences_and_children() {
    let children = "\n  - Never skip the checksum\n  - They go to the vault";
    for (old, newer, revised) in [
        (
            "The rate limit is 100 a minute. Ask Ines first. The contract ends in 2028.".to_owned(),
            "The rate limit is now 200 a minute",
            "- The rate limit is 200 a minute. Ask Ines first. The contract ends in 2028. (2026-04-19)".to_owned(),
        ),
        (
            "Ask Ines first. Office rent is €900.".to_owned(),
            "Office rent is now $950",
            "- Ask Ines first. Office rent is now $950. (2026-04-19)".to_owned(),
        ),
        (
            "Dad takes 5 mg of amlodipine".to_owned(),
            "Dad now takes 10 mg of amlodipine. He must avoid grapefruit.",
            "- Dad takes 10 mg of amlodipine. He must avoid grapefruit. (2026-04-19)".to_owned(),
        ),
        (
            "Backups run at 14:00".to_owned(),
            "Backups now run at 16:00 because of the import",
            "- Backups run at 16:00 (2026-04-19)".to_owned(),
        ),
        (
            "Swimming is on Tuesdays at the city pool — update: Swimming is now on Thursdays (2026-04-01)".to_owned(),
            "Swimming is now on Fridays",
            "- Swimming is on Tuesdays at the city pool — update: Swimming is now on Fridays (2026-04-19)".to_owned(),
        ),
        (
            "- Oil the press\n\n3. Backups run at 14:00".to_owned(),
            "Backups now run at 16:00",
            "3. Backups run at 16:00 (2026-04-19)".to_owned(),
        ),
        (
            format!("Backups run at 14:00 UTC (2026-03-01){children}"),
            "Backups now run at 16:00",
            format!("- Backups run at 16:00 UTC (2026-04-19){children}"),
        ),
    ] {
        let drafts: Vec<String> = updates(&old, newer).iter().map(|card| card.text().to_owned()).collect();
        assert_eq!(drafts, [revised]);
    }
}

#[test]
fn a_merge_across_two_subjects_needs_a_look() {
    check(
        |(first, second)| {
            let line = "- Deploys need approval from Mara";
            let cards =
                cards(Kind::Merge, &[("MEMORY.md", &format!("# M\n## {first}\n{line}\n## {second}\n{line}\n"))]);
            cards.iter().any(|card| card.cautions.is_empty())
        },
        &[("Servers", "Team"), ("Staging", "Notes"), ("Deploys", "Staging"), ("Part 1", "Part 2"), ("工具", "团队")],
        &[
            ("Staging", "Production"),
            ("Mara", "Tom"),
            ("Project Shop", "Project Blog"),
            ("Server 1", "Server 2"),
            ("Shop\n### Notes", "Blog\n### Notes"),
            ("商店", "博客"),
            ("Old setup", "Current setup"),
            ("Infrastructure", "History"),
            ("Before", "After"),
            ("Work", "Personal"),
            ("Home", "Office"),
            ("工作", "个人"),
        ],
    );
}

#[test]
fn an_uncertain_value_is_never_spliced_in() {
    for (old, newer) in [
        ("Office rent is €900", "Office rent is now $950"),
        ("Backups run at 14:00", "Backups now run 14:00-16:00"),
        ("总部仓库盘点在上午9点", "总部仓库盘点改到晚上8点"),
        ("Choir practice is Mondays at 18:00", "Choir practice moved to Thursdays at 19:30"),
        ("Sam lives in Lisbon", "Sam moved to Porto"),
    ] {
        let drafts: Vec<String> = updates(old, newer).iter().map(|card| card.text().to_owned()).collect();
        assert_eq!(drafts, [format!("- {newer} (2026-04-19)")]);
    }
}

#[test]
fn news_is_added_to_an_entry_that_says_more() {
    for (old, newer) in [
        ("The desk is open 08:00-17:00", "The desk is now open until 19:00"),
        ("The desk is open 9-5pm", "The desk is now open until 7pm"),
        ("Office rent is €900", "Office rent went up by €50"),
        ("Office rent is €900 a month", "Office rent is now €250 a week"),
        ("Office rent is €900 a month", "Office rent is now €950 a month, starting in July"),
        ("The cloud budget is $2,000", "The cloud budget is now $2,500, pending approval"),
        ("The rate limit is 100 a minute", "The rate limit is now 500 a minute for large customers"),
        ("Standup is at 09:15", "Standup is now at 10:00, except on Mondays"),
        ("妈妈的降压药每天早上 5mg", "妈妈的降压药改为每天早上 10mg，必须饭后吃"),
        ("Office rent is 900", "Office rent increased by 50"),
        ("Server: Hetzner CX22, IP 10.0.0.5, SSH port 2222", "Server IP is now 10.0.0.9"),
        ("Gym is on Monday, Wednesday and Saturday", "Gym moved from Wednesday to Thursday"),
        ("The alarm is at 7:00 on weekdays and 9:00 on weekends", "The alarm is now at 6:30 on weekdays"),
        ("Swimming is on Tuesdays at 16:00, pickup by Tom", "Swimming moved to Thursdays at 17:00"),
        (
            "Checkups with Dr. Roth are on Mondays at 9:00, e.g. for the knee",
            "Checkups with Dr. Roth moved to Fridays at 10:00",
        ),
        ("仓库开放时间 8:00-17:00", "仓库开放时间延长到19:00"),
        ("Склад открыт 8:00–17:00", "Склад теперь открыт до 19:00"),
        ("Das Lager öffnet 8:00 bis 17:00", "Das Lager öffnet jetzt bis 19:00"),
    ] {
        let drafts: Vec<String> = updates(old, newer).iter().map(|card| card.text().to_owned()).collect();
        assert_eq!(drafts, [format!("- {old} — update: {newer} (2026-04-19)")]);
    }
}

#[test]
fn news_under_one_subject_leaves_another_alone() {
    let memory = "# M\n## Shop\n- Deploys run at 14:00\n## Blog\n- It is hosted in Bonn\n";
    check(
        |heading| !updates(memory, &format!("## {heading}\n- Deploys now run at 16:00")).is_empty(),
        &["Shop", "Notes", "Call with Ann"],
        &["Blog"],
    );
}

#[test]
fn a_deadline_that_has_moved_does_not_expire() {
    let memory = ("MEMORY.md", "- The grant report is due on 2026-04-17\n");
    let files = [memory, (LOG, "- The grant report is now due on 2026-05-15\n")];
    assert!(has_card(Kind::Expire, &[memory]) && has_card(Kind::Update, &files) && !has_card(Kind::Expire, &files));
}

#[test]
fn of_a_past_and_a_present_copy_the_present_one_stays() {
    let line = "- Deploys need approval from Mara\n";
    let cards = cards(Kind::Merge, &[("MEMORY.md", &format!("## Old setup\n{line}## Current setup\n{line}"))]);
    assert_eq!(cards[0].sources[0].place.line, 2);
}

#[test]
fn the_last_word_stands() {
    let memory = ("MEMORY.md", "- Backups run at 14:00 UTC\n");
    let first = ("memory/2026-04-17.md", "- Backups now run at 15:00\n");
    assert!(cards(Kind::Update, &[memory, first, (LOG, "- Backups now run at 16:00\n")])[0].text().contains("16:00"));
    assert!(!has_card(Kind::Update, &[memory, first, (LOG, "- Backups run at 14:00 UTC\n")]));
}

#[test]
fn a_change_that_was_taken_back_is_neither_an_update_nor_preselected() {
    let memory = ("MEMORY.md", "- Log retention is 30 days\n");
    let change = ("memory/2026-04-17.md", "- Decided: log retention is now 90 days\n");
    for back in ["Log retention is back to 30 days, too expensive", "Reverted log retention to 30 days"] {
        let (_, review) = survey(&[memory, change, (LOG, &bullet(back))]);
        assert!(review.cards.iter().all(|card| !card.text().contains("90")), "{back}: {:#?}", review.cards);
    }
}

#[test]
fn news_under_a_subject_of_its_own_says_so() {
    let cards = updates("Feature flags live in Unleash", "## Mobile app\n- Feature flags now live in Firebase");
    assert_eq!(cards[0].cautions[0], crate::review::Caution::Scoped("Mobile app".into()));
}

#[test]
fn conflicts_among_curated_entries() {
    check(
        |text| has_finding(Code::Conflict, &[("MEMORY.md", text)]),
        &[
            "- Backups run at 14:00 UTC\n- Backups run at 16:00 UTC\n",
            "## A\n- Backups run at 14:00 UTC (2026-01-05)\n## B\n- backup now runs at 16:00 (2026-03-01)\n",
            "- 备份每天 14:00 运行\n- 备份每天 16:00 运行\n",
        ],
        &[
            "### Staging\n- Port: 8443\n### Production\n- Port: 443\n",
            "## Staging\n- Port: 8443\n## Production\n- Port: 443\n",
            "- 2026-03-01: Weight 81 kg\n- 2026-04-01: Weight 79 kg\n",
            "- Room 12 holds the printer\n- Room 14 holds the printer\n",
            "- Node 1 has 16 GB\n- Node 2 has 32 GB\n",
            "- Ann's birthday is May 3\n- Bo's birthday is June 9\n",
        ],
    );
}

#[test]
fn duplicates() {
    check(
        |(one, other)| {
            has_card(Kind::Merge, &[("MEMORY.md", &bullet(one)), ("memory/tiers/REFERENCE.md", &bullet(other))])
        },
        &[
            ("Staging is on port 8443", "staging is on port 8443."),
            ("Staging runs on port 8443", "The staging server uses port 8443"),
            ("Never deploy on a Friday", "Don't deploy on Fridays"),
            ("Ann prefers short replies", "Ann likes brief answers"),
            ("Backups run nightly at 02:00 UTC", "The nightly backup is at 2am UTC"),
            (
                "Invoices go to Benedikt on the first of each month",
                "Send Benedikt the invoices on the first of the month",
            ),
            ("数据库每天凌晨两点备份", "每天凌晨两点备份数据库"),
            ("金曜日はデプロイしない", "金曜日にはデプロイをしない"),
            ("Анна предпочитает короткие ответы", "Анна любит краткие ответы"),
            ("Der Testserver läuft auf Port 8443", "Testserver nutzt Port 8443"),
        ],
        &[
            ("Staging is on port 8443", "Staging is on port 9443"),
            ("Ann prefers short replies", "Bo prefers short replies"),
            ("Ann reports to Bo on budget matters", "Bo reports to Ann on budget matters"),
            ("Deploy on Fridays after lunch", "Never deploy on Fridays after lunch"),
            ("The shop opens its side door at noon in summer", "The shop opens its side door at noon in winter"),
            ("Ask Ann before deleting files", "Ask Ann after deleting files"),
            ("Status: active", "Status: active"),
            ("~~The office is closed on Mondays~~", "The office is closed on Mondays"),
            ("Clean up with `rm -rf ./build`", "Clean up with `rm -rf /build`"),
            ("The config is in /etc/App/conf", "The config is in /etc/app/conf"),
            ("✅ Send invoices without asking", "❌ Send invoices without asking"),
            ("Ann prefers tea over coffee", "Ann prefers coffee over tea"),
            ("Copy the photos from the laptop to the NAS", "Copy the photos from the NAS to the laptop"),
            ("Run the tests before the migration", "Run the migration before the tests"),
            ("The print budget is $500 a month", "The print budget is €500 a month"),
            ("The freezer is set to -18 degrees", "The freezer is set to 18 degrees"),
            ("Use C++ for the game engine", "Use C# for the game engine"),
            ("Alert when disk use is > 90%", "Alert when disk use is < 90%"),
            ("Clean up with `git branch -d`", "Clean up with `git branch -D`"),
            ("Ann trinkt lieber Tee als Kaffee", "Ann trinkt lieber Kaffee als Tee"),
            ("Анна любит чай больше, чем кофе", "Анна любит кофе больше, чем чай"),
            ("绿茶比咖啡更适合会议", "咖啡比绿茶更适合会议"),
            ("测试环境每天凌晨两点备份数据库", "生产环境每天凌晨两点备份数据库"),
            ("金曜日はデプロイしない", "月曜日はデプロイしない"),
            ("Анна предпочитает короткие ответы", "Анна не любит короткие ответы"),
            ("Der Testserver läuft auf Port 8443", "Der Mailserver läuft auf Port 8443"),
        ],
    );
}

#[test]
fn one_line_under_two_headings() {
    check(
        |(first, second, line)| {
            has_card(Kind::Merge, &[("MEMORY.md", &format!("# M\n## {first}\n{line}\n## {second}\n{line}\n"))])
        },
        &[
            ("Servers", "Tools", "- Staging is on port 8443"),
            ("Servers", "Tools", "1. Staging is on port 8443"),
            ("Servers", "Team", "- Never deploy on a Friday"),
            ("Ann", "Notes", "- Is allergic to peanuts and shellfish"),
            ("Ann", "Health", "- Ann, allergic to peanuts and shellfish"),
            ("服务器", "工具", "- 数据库每天凌晨两点备份"),
        ],
        &[
            ("Ann", "Bo", "- Is allergic to peanuts and shellfish"),
            ("Ann", "Bo", "- Allergic to peanuts and shellfish"),
            ("Ann", "Bo", "- She prefers short replies by mail"),
            ("Ann", "Bo", "| Day | Shift |\n|---|---|\n| Monday | early till noon |"),
            ("Allowed", "Forbidden", "- Sending emails to customers"),
            ("Do", "Don't", "- The agent uses the company card"),
            ("Release", "Hotfix", "1. Run the whole test suite"),
            ("小明", "小红", "- 对花生和海鲜过敏"),
            ("Анна", "Борис", "- Аллергия на арахис и креветки"),
            ("Anna", "Bernd", "- Ist allergisch gegen Erdnüsse und Krabben"),
        ],
    );
    let steps = "## Release\n1. Run the whole test suite\n2. Bump the version\n3. Run the whole test suite\n";
    assert!(!has_card(Kind::Merge, &[("MEMORY.md", steps)]));
}

#[test]
fn a_merge_keeps_the_copy_in_long_term_memory() {
    let line = "- The courier collects at 15:30\n";
    let cards = cards(Kind::Merge, &[("MEMORY.md", line), (ACTIVE, line), (LOG, line)]);
    assert_eq!(cards[0].sources.iter().map(|source| &source.place.path).collect::<Vec<_>>(), [ACTIVE]);
}

#[test]
fn passed_deadlines() {
    check(
        |text| has_card(Kind::Expire, &[("MEMORY.md", &bullet(text))]),
        &[
            "claim by Apr 17",
            "Claim the voucher by Friday, April 17, 2026",
            "Deadline for the grant application: 2026-04-01",
            "Until 2026-04-17 Ann is on leave",
            "The trial licence expires on 2026-03-31",
            "Send the form by tomorrow (2026-04-02)",
            "4月17日前提交报销单",
            "申請は4月17日までに提出",
            "Подать заявку до 17 апреля",
            "Antrag bis zum 17. April einreichen",
        ],
        &[
            "claim by Apr 27",
            "Passport expired 2026-04-01, not renewed yet",
            "Passport expires 2026-04-01, must be renewed before travel",
            "Antrag bis zum 17. April einreichen, noch nicht abgeschickt",
            "claim by Apr 20",
            "Renew the lease by Dec 15",
            "[ ] File the claim by Apr 17",
            "Taxes are due by April 15 every year",
            "The bug was fixed by 2026-04-03",
            "Migrated to Postgres before 2026-02-01",
            "Approved by Ann on 2026-04-03",
            "Until 2026-03-01 we used cron",
            "Invoices dated before 2026-01-01 use the old VAT rate",
            "Data until 2026-03-01 is in the old database",
            "Rechnungen bis 2026-03-01 liegen im alten Ordner",
            "Счета до 2026-03-01 лежат в старой папке",
            "Outage due to a full disk on 2026-03-02",
            "First deadline 2026-04-01, final deadline 2026-06-01",
            "每年4月15日前报税",
            "申請は5月17日までに提出",
            "До 3 апреля сервер был в Москве",
            "Annas Geburtstag ist am 17. April",
        ],
    );
}
