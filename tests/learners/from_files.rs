//! Learning from k-best files with `optimize`, and using the weights with `rerank`.

use super::*;

#[test]
fn every_learner_separates_separable_data() {
    let folder = separable(60);
    for name in list_optimizers() {
        folder.run(&format!("{OPTIMIZE} --optimizer {name}"));
        assert_eq!(folder.run(RERANK), folder.read("ref"), "{name}");
    }
}

#[test]
fn each_loss_is_minimised_or_refused_by_name() {
    let folder = separable(60);
    for loss in ["metric", "sentence-error", "ranking-error", "likelihood", "log-loss"] {
        let mut accepting_optimizers = 0;
        for name in list_optimizers() {
            let output = folder.output(&format!("{OPTIMIZE} --optimizer {name} --set loss={loss}"), "");
            let message = String::from_utf8(output.stderr).unwrap();
            accepting_optimizers += usize::from(output.status.success());
            let expected = if output.status.success() {
                "sentence error 0.000, ranking error 0.000".into()
            } else {
                format!("{name} cannot take the loss `{loss}`")
            };
            assert!(message.contains(&expected), "{name}, {loss}: {message}");
        }
        assert!(accepting_optimizers >= 2, "{loss}");
    }
    folder.refuses(&format!("{OPTIMIZE} --optimizer lattice-mert"), &["lattice-mert needs the search"]);
    folder.refuses(
        &format!("{OPTIMIZE} --optimizer perceptron --set unreachable=early"),
        &["needs the search"],
    );
    folder.refuses(&format!("{OPTIMIZE} --optimizer mira --set unreachable=early"), &["mira cannot take"]);
    folder.refuses(&format!("{OPTIMIZE} --optimizer mira --set l3=1"), &["`l3`", "`l1`"]);
}

#[test]
fn maximum_entropy_spreads_what_it_does_not_know() {
    let folder = Folder::new();
    let words = ["egli", "lui", "esso", "quello"];
    let entry = |id, word| format!("{id} ||| {word} ||| egli= {}\n", u8::from(word == "egli"));
    folder.write("lists", (0..10).flat_map(|id| words.map(|word| entry(id, word))).collect::<String>());
    // The others are not seen equally often, but no feature knows that.
    folder.write("ref", ["egli\n".repeat(4), "lui\n".repeat(5), "esso\n".into()].concat());
    for solver in ["lbfgs", "gis"] {
        folder.run(&format!("{OPTIMIZE} --optimizer maxent --metric exact-match --set solver={solver}"));
        let odds = weights(&folder, "w.yaml")["egli"].exp();
        assert!(
            (odds / (odds + 3.0) - 0.4).abs() < 1e-3 && (1.0 / (odds + 3.0) - 0.2).abs() < 1e-3,
            "{solver}"
        );
    }
}

#[test]
fn both_maximum_entropy_solvers_find_the_same_weights() {
    let folder = separable(30);
    let [lbfgs, gis] = ["lbfgs", "gis"].map(|solver| {
        folder.run(&format!(
            "{OPTIMIZE} --optimizer maxent --features target-bigrams --set l2=2 --set solver={solver}"
        ));
        weights(&folder, "w.yaml")
    });
    assert!(
        lbfgs.len() > 6 && lbfgs.iter().all(|(name, weight)| (weight - gis[name]).abs() < 0.01),
        "{lbfgs:?} {gis:?}"
    );
}

#[test]
fn an_unreachable_reference_is_substituted_or_discarded() {
    let folder = Folder::new();
    let list = |id, right: u8, wrong: u8| {
        format!("{id} ||| a b c d ||| f= {right}\n{id} ||| a x y z ||| f= {wrong}\n")
    };
    folder.write("lists", [list(0, 1, 0), list(1, 0, 1), list(2, 0, 1)].concat());
    folder.write("ref", "a b c d\na b c e\na b c e\n");
    for (policy, sign) in [("substitute", -1.0), ("discard", 1.0)] {
        let message = stderr(&folder, &format!("{OPTIMIZE} --optimizer crf --set unreachable={policy}"));
        assert!(message.contains("in 2 of 3 sentences"), "{message}");
        assert!(sign * weights(&folder, "w.yaml")["f"] > 0.0, "{policy}");
    }
    folder.edit("ref", "a b c d", "a b c e");
    folder.refuses(
        &format!("{OPTIMIZE} --optimizer crf --set unreachable=discard"),
        &["nothing to learn from"],
    );
}

#[test]
fn every_learner_learns_surface_features() {
    let folder = lexical();
    for name in list_optimizers() {
        folder.run(&format!("{OPTIMIZE} --optimizer {name} --features target-bigrams"));
        assert_eq!(folder.run(RERANK), folder.read("ref"), "{name}");
    }
    folder.write("animals.txt", "cat\nbird\n");
    let features = "--features cooccurring-words,target-pairs,length-ratio,word-count";
    folder.run(&format!("{OPTIMIZE} --optimizer mira {features} --source source --word-list animals.txt"));
    let learned = weights(&folder, "w.yaml");
    assert!(["cooccur:Katze~cat", "targets:cat~on", "has:animals"].iter().all(|&name| learned[name] > 0.0));
    folder.refuses(RERANK, &["--source"]);
    folder.refuses(&format!("{RERANK} --source source"), &["has:animals", "--word-list"]);
    assert_eq!(folder.run(&format!("{RERANK} --source source --word-list animals.txt")), folder.read("ref"));
}

#[test]
fn penalties_and_counts_hold_weights_back() {
    let folder = lexical();
    let learn = |name: &str, settings: &str| {
        folder.run(&format!("{OPTIMIZE} --optimizer {name} --features target-pairs {settings}"));
        weights(&folder, "w.yaml")
    };
    assert!(learn("maxent", "").contains_key("targets:cat~w3"));
    for settings in ["--set min_count=2", "--set l1=0.3"] {
        let learned = learn("maxent", settings);
        assert!(
            learned.keys().all(|name| !name.contains("~w")) && learned["targets:a~cat"] > 0.0,
            "{learned:?}"
        );
    }
    for name in ["maxent", "mira", "gradient-descent", "pro"] {
        let [free, held] =
            ["--set l2=0", "--set l2=100"].map(|settings| learn(name, settings)["targets:a~cat"]);
        assert!(held > 0.0 && held < free, "{name}: {held} against {free}");
    }

    let folder = separable(60);
    folder.write("start.yaml", "{a: 1, b: 1, noise: 1}");
    for name in ["mert", "powell", "simplex"] {
        folder.run(&format!("{OPTIMIZE} --optimizer {name} --weights start.yaml --set l1=1000000"));
        assert!(weights(&folder, "w.yaml").values().all(|weight| (weight - 1.0).abs() < 1e-3), "{name}");
    }
}

#[test]
fn held_out_sentences_are_scored_and_not_learned_from() {
    let folder = lexical();
    let scores =
        folder.run(&format!("{OPTIMIZE} --optimizer mira --features target-pairs --set held_out=0.2"));
    assert!(
        scores.contains("100.00 on 16 entries") && scores.contains("100.00 on 4 held-out entries"),
        "{scores}"
    );
    let learned = weights(&folder, "w.yaml");
    assert!(learned.contains_key("targets:cat~w7") && !learned.contains_key("targets:cat~w8"));

    let folder = Folder::tiny();
    folder.run("run tiny.yaml --out run --set tuning.settings.held_out=0.3 --follow 3");
    let first = &folder.json("run/summary.json")["iterations"][0];
    assert!(first["tuning_score"].is_number() && first["held_out_score"].is_number());
    assert!(first["losses"]["log_loss"].is_number() && first["unreachable"].is_number());
}

#[test]
fn outside_scores_and_a_language_model_join_other_systems_lists() {
    let folder = Folder::tiny();
    let wrong = "100002 ||| dog a a bites ||| p(e)=-1 p_lex(f|e)=-4\n100001 ||| man a a sees ||| p(e)=-1 p_lex(f|e)=-4\n";
    let right =
        wrong.replace("dog a a bites", "a man bites a dog").replace("man a a sees", "a dog sees a man");
    folder.write("lists", [wrong, &right].concat());
    folder.write("ref", "a dog sees a man\na man bites a dog\n");
    folder.write("scores", "1 7\n2 7\n3 7\n4 7\n");
    for (added, name) in [("--scores scores", "Scores0"), ("--lm lm.arpa", "AddedLM0")] {
        folder.run(&format!("{OPTIMIZE} {added}"));
        assert!(folder.read("w.yaml").contains("\np_lex(f|e): 0") && weights(&folder, "w.yaml")[name] > 0.0);
        assert_eq!(folder.run(&format!("{RERANK} {added}")), folder.read("ref"));
        folder.refuses(RERANK, &[name]);
    }
    folder.write("w.yaml", "p(e): 1");
    assert!(stderr(&folder, &format!("{RERANK} --ref ref")).contains("oracle 100.00"));
    for (scores, cause) in [("1\n2\n3\n", "3 lines"), ("1\n2,5\n", "scores:2"), ("1\n\n3\n4\n", "scores:2")] {
        folder.write("scores", scores);
        folder.refuses(&format!("{OPTIMIZE} --scores scores"), &[cause]);
    }
}

#[test]
fn moses_sparse_features_are_learned_and_many_are_refused_by_mert() {
    let folder = Folder::new();
    let list =
        |id| format!("{id} ||| a b x y ||| LM0= -1 WT_x{id}= 1\n{id} ||| a b c d ||| LM0= -1 WT_c= 2\n");
    folder.write("lists", (0..300).map(list).collect::<String>());
    folder.write("ref", "a b c d\n".repeat(300));
    folder.refuses(OPTIMIZE, &["mert cannot learn 301 sparse weights"]);
    folder.run(&format!("{OPTIMIZE} --set min_count=2"));
    assert!(folder.read("w.yaml").contains("sparse: |\n  WT_c "));
    assert_eq!(folder.run(RERANK), folder.read("ref"));
    folder.write("w.yaml", "LM0: 1\nsparse: |\n  WT_c 1\n  WT_d nan\n");
    folder.refuses(RERANK, &["w.yaml:4"]);
    let dense = separable(3);
    dense.write("w.yaml", "a: 1\nsparse: |\n  pair:Hund~dog 1\n");
    dense.refuses(RERANK, &["w.yaml:3", "the lists have no sparse features"]);
}

#[test]
fn the_published_forms_separate_what_can_be_separated() {
    let folder = separable(40);
    for settings in [
        "pro --set sampling=uniform --set smooth_brevity=false --set interpolation=0.1 --set fit_length=false",
        "expected-bleu --set temperature=1000",
        "mira --set background=hope --set max_step=1",
    ] {
        folder.run(&format!("{OPTIMIZE} --optimizer {settings}"));
        assert_eq!(folder.run(RERANK), folder.read("ref"), "{settings}");
    }
}
