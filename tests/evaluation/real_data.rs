//! Scores and combines the German-English systems of WMT22.

use crate::common::{Folder, data};

/// Each system's BLEU, chrF, chrF++ and TER from sacreBLEU 2.6.0, first with reference A and then with both.
const SYSTEMS: [(&str, &str); 9] = [
    ("JDExploreAcademy", "33.70 58.55 56.73 51.76 49.33 65.80 64.09 41.83"),
    ("LT22", "26.01 51.27 49.49 58.08 40.35 58.39 56.76 47.58"),
    ("Lan-Bridge", "33.45 58.48 56.65 51.52 50.14 66.16 64.50 41.01"),
    ("Online-A", "33.29 58.43 56.59 51.80 50.15 66.35 64.69 40.84"),
    ("Online-B", "33.25 58.28 56.47 51.69 49.74 65.69 64.03 41.48"),
    ("Online-G", "33.65 58.67 56.85 51.63 49.67 66.29 64.67 41.19"),
    ("Online-W", "32.56 57.73 55.90 52.56 48.80 65.41 63.72 42.22"),
    ("Online-Y", "32.90 58.04 56.13 52.73 49.35 65.68 63.86 42.47"),
    ("PROMT", "32.51 57.78 55.88 52.65 49.18 65.64 63.90 41.94"),
];

fn wmt(name: &str) -> String {
    data(&format!("data/wmt22-de-en/{name}.en"))
}

fn scores(printed: &str) -> impl Iterator<Item = &str> {
    printed.lines().map(|line| line.split(' ').nth(1).unwrap())
}

#[test]
#[ignore = "needs BEAMTUNE_DATA"]
fn scores_equal_sacrebleus() {
    for (system, expected) in SYSTEMS {
        let score = format!(
            "score --metric bleu chrf chrf++ ter --hyp {} --ref {}",
            wmt(&format!("hyp.{system}")),
            wmt("ref.A")
        );
        let printed = Folder::new().run(&score) + &Folder::new().run(&format!("{score} {}", wmt("ref.B")));
        assert_eq!(scores(&printed).collect::<Vec<_>>().join(" "), expected, "{system}");
    }
}

#[test]
#[ignore = "needs BEAMTUNE_DATA"]
fn a_combination_tuned_on_odd_lines_beats_every_system_on_even_ones() {
    let folder = Folder::new();
    let systems = SYSTEMS.map(|(system, _)| format!("hyp.{system}"));
    for name in systems.iter().map(String::as_str).chain(["ref.A", "ref.B"]) {
        let text = std::fs::read_to_string(wmt(name)).unwrap();
        for (skip, half) in ["odd", "even"].iter().enumerate() {
            folder.write(
                &format!("{half}.{name}"),
                text.split_inclusive('\n').skip(skip).step_by(2).collect::<String>(),
            );
        }
    }
    let [odd, even] =
        ["odd", "even"].map(|half| systems.each_ref().map(|name| format!("{half}.{name}")).join(" "));
    folder.write(
        "combined",
        folder.run(&format!("combine {even} --dev {odd} --ref odd.ref.A odd.ref.B --max-iterations 2")),
    );
    let bleu = |file: &str| -> f64 {
        scores(&folder.run(&format!("score --hyp {file} --ref even.ref.A even.ref.B")))
            .next()
            .unwrap()
            .parse()
            .unwrap()
    };
    assert!(bleu("combined") >= even.split(' ').map(bleu).fold(0.0, f64::max) + 0.5);
}
