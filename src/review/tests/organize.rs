//! Sorting loose files by type.

use super::*;

#[test]
fn files_are_sorted_by_what_they_answer() {
    let goes_to = |(folder, text): (&str, &str)| {
        let (look, _) = survey(&[("memory/a.md", text)]);
        crate::review::organize(&look.context(), "you")[0].target() == Some(&format!("memory/{folder}/a.md"))
    };
    check(
        goes_to,
        &[
            ("episodic", "# Printer\nThe printer jammed twice. Bo came over and we replaced the roller."),
            ("episodic", "# How the launch went\n1. We opened at nine.\n2. The shop crashed.\n3. Ann restarted it."),
            ("episodic", "# 打印机\n打印机卡纸两次，小王过来换了滚轮，下午恢复了。"),
            ("episodic", "# プリンター\n紙が二回詰まった。佐藤さんがローラーを交換した。"),
            ("episodic", "# Принтер\nПринтер дважды зажевал бумагу. Борис приехал и заменил ролик."),
            ("episodic", "# Drucker\nDer Drucker hat zweimal geklemmt. Bo hat die Rolle getauscht."),
            ("semantic", "# Printer\nThe printer is a laser model. It stands in the hall and takes A4."),
            ("semantic", "# Billing system\n1. Invoices are numbered by year.\n2. Prices include VAT."),
            ("semantic", "# Ann\n- Born: 1990-05-03\n- Role: editor\n- Joined: 2021-02-01"),
            ("semantic", "# 打印机\n打印机是激光型号，放在走廊，支持 A4 纸。"),
            ("semantic", "# プリンター\nプリンターはレーザー式で、廊下にある。用紙はA4。"),
            ("semantic", "# Принтер\nПринтер лазерный, стоит в коридоре. Формат бумаги — A4."),
            ("semantic", "# Drucker\nDer Drucker steht im Flur. Er wird von Bo betreut und hat zwei Fächer."),
            ("procedural", "# Printer\nUnplug it. Lift the lid and ease the sheet out. Plug it back in."),
            ("procedural", "# Release\n```sh\ngit tag v1\ngit push --tags\n```"),
            ("procedural", "# 打印机\n先关闭电源，再打开后盖，取出卡纸，最后重新开机。"),
            ("procedural", "# プリンター\n1. 電源を切る\n2. カバーを開ける\n3. 紙を取り出す"),
            ("procedural", "# Принтер\nВыключите питание. Поднимите крышку и выньте лист."),
            ("procedural", "# Drucker\n- Stecker ziehen\n- Deckel öffnen\n- Blatt herausnehmen"),
        ],
        &[],
    );
}
