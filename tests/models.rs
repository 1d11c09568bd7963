//! Tests model and weights files in the forms in which people save them. Each either reads like the clean file
//! or is refused with a message that names its line.

mod common;

use std::io::Write;

use common::Folder;

const SENTENCE: &str = "Mann beißt Hund\n";
const INI: &str = "[distortion-limit]\n3\n[feature]\nDistortion\nKENLM name=LM0 path=lm.arpa\nWordPenalty\n\
                   PhraseDictionaryMemory name=TranslationModel0 num-features=2 path=phrase-table\nUnknownWordPenalty\n\
                   [weight]\nDistortion0= 0.3\nLM0= 0.5\nWordPenalty0= -1\nTranslationModel0= 0.2 0.2\n";

/// Turns the text of a clean file into the bytes of another way to save it.
type SavedForm = fn(&str) -> Vec<u8>;

/// Decodes `input` and returns its k-best lists.
fn k_best_lists(folder: &Folder, options: &str, input: &str) -> String {
    folder.pipe(&format!("decode {options} --k-best 50 --k-best-out lists"), input);
    folder.read("lists")
}

/// Returns the values of one feature in the k-best entry that has this text.
fn feature_values(lists: &str, text: &str, feature: &str) -> String {
    let entry = lists.lines().find(|line| line.contains(&format!("||| {text}  |||"))).unwrap();
    let (_, after) = entry.split_once(&format!("{feature}= ")).unwrap();
    after.split(' ').take_while(|token| token.parse::<f64>().is_ok()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_tiny_model_scores_as_its_readme_works_out() {
    let lists = k_best_lists(&Folder::tiny(), "--model . --noisy-channel", SENTENCE);
    let expected = "0 ||| dog bites man  ||| Distortion0= -6 LM0= -4.37491 WordPenalty0= -3 \
                    TranslationModel0= -1.13943 -1.27297 UnknownWordPenalty0= 0 ||| -5.51435";
    assert_eq!(lists.lines().next(), Some(expected));
    assert_eq!(feature_values(&lists, "a man bites a dog", "LM0"), "-9.21034");
}

#[test]
fn an_ini_a_directory_and_a_compiled_copy_agree() {
    let folder = Folder::tiny();
    folder.write("moses.ini", INI);
    folder.run("compile --model moses.ini --out compiled");
    std::fs::rename(folder.path("compiled"), folder.path("moved")).unwrap();
    let expected = k_best_lists(&folder, "--model .", SENTENCE);
    assert_eq!(k_best_lists(&folder, "--model moses.ini", SENTENCE), expected);
    assert_eq!(k_best_lists(&folder, "--model moved", SENTENCE), expected);

    folder.refuses("compile --model moses.ini --weight LM0=2 --out moved", &["other weights"]);
    let table = std::fs::read(folder.path("moved/phrase-table.bin")).unwrap();
    folder.write("moved/phrase-table.bin", &table[..table.len() - 8]);
    folder.refuses("decode --model moved", &["phrase-table.bin", "damaged"]);
    folder.write("moved/phrase-table.bin", [&table[..8], &[9], &table[9..]].concat());
    folder.refuses("decode --model moved", &["version 9", "newer"]);
}

#[test]
fn every_saved_form_of_every_file_reads_like_the_clean_one() {
    let gzip = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let forms: [SavedForm; 4] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.trim_end().into(),
        |text| text.replace('\n', "  \n\n").into(),
        gzip,
    ];
    let decode = |folder: &Folder| k_best_lists(folder, "--model moses.ini --weights w.yaml", SENTENCE);
    let prepared = || {
        let folder = Folder::tiny();
        folder.write("moses.ini", INI);
        folder.write("w.yaml", "LM0: 0.7\nTranslationModel0: [0, 0.4]\n");
        folder
    };
    let expected = decode(&prepared());
    for form in forms {
        let folder = prepared();
        for name in ["moses.ini", "w.yaml", "phrase-table", "lm.arpa"] {
            folder.write(name, form(&folder.read(name)));
        }
        assert_eq!(decode(&folder), expected);
    }
}

#[test]
fn settings_of_moses_that_change_nothing_are_accepted() {
    let folder = Folder::tiny();
    let settings = "[drop-unknown]\n0\n[mark-unknown]\nfalse\n[xml-input]\npass-through\n\
                    [n-best-list]\nbest.txt\n100\ndistinct\n[threads]\n";
    folder.write("moses.ini", format!("{settings}{INI}"));
    assert_eq!(
        k_best_lists(&folder, "--model moses.ini", SENTENCE),
        k_best_lists(&folder, "--model .", SENTENCE)
    );
}

#[test]
fn a_binary_of_kenlm_is_named_whatever_its_extension() {
    for name in ["lm.bin", "lm.blm"] {
        let folder = Folder::tiny();
        folder.write(name, b"mmap lm http://kheafield.com/code format version 5\n\0\0\0");
        folder.write("moses.ini", INI.replace("lm.arpa", name));
        folder.refuses("decode --model moses.ini", &[name, "binary file of KenLM"]);
    }
}

#[test]
fn an_irregular_arpa_file_gets_notes() {
    let folder = Folder::tiny();
    let messages = |command| String::from_utf8(folder.output(command, "").stderr).unwrap();
    assert!(!messages("run tiny.yaml --out regular").contains("lm.arpa"));
    folder.edit("lm.arpa", "-3\t<unk>", "0.001\tother");
    folder.edit("lm.arpa", "\t<s> man", "\t<s> man\t-0.25");
    for command in ["run tiny.yaml --out irregular", "decode --model .", "compile --model . --out copy"] {
        let messages = messages(command);
        for note in
            ["`<unk>` is not listed", "lm.arpa:6: a log probability just above 0", "order is ignored (1 in"]
        {
            assert!(messages.contains(note), "{command}: {messages}");
        }
    }
}

#[test]
fn a_mark_that_another_toolkit_took_for_a_letter_stays_in_its_word() {
    let folder = Folder::tiny();
    let expected = k_best_lists(&folder, "--model .", SENTENCE);
    folder.edit("lm.arpa", "ngram 1=11", "ngram 1=12");
    folder.edit("lm.arpa", "-1\tman", "-5\t\u{feff}man\n-1\tman");
    let table = folder.read("phrase-table").replace('\n', "\n\u{feff}");
    folder.write("phrase-table", table + " ||| \u{feff} ||| 1 1 ||| 0-0\n");
    assert_eq!(k_best_lists(&folder, "--model .", SENTENCE), expected);
}

#[test]
fn arpa_files_of_other_toolkits_load() {
    let expected = k_best_lists(&Folder::tiny(), "--model .", SENTENCE);
    let edits = [
        ("ngram 1=11", "ngram  1=      11"),
        ("-0.5\t<s> a", "-5e-1   <s>  a"),
        ("<unk>", "<UNK>"),
        ("-99\t<s>", "-inf\t<s>"),
        ("\n\n\\2", "\n\\2"),
        ("ngram 2=11", "ngram 2=11\nngram 3=0"),
        ("\t<s> man", "\t<s> man\t-0.25"),
        ("\\data\\", "Made by some toolkit\n\\data\\"),
    ];
    for (old, new) in edits {
        let folder = Folder::tiny();
        folder.edit("lm.arpa", old, new);
        assert_eq!(k_best_lists(&folder, "--model .", SENTENCE), expected, "{new}");
    }
}

#[test]
fn language_models_of_order_one_and_ten_score_correctly() {
    let folder = Folder::tiny();
    let unigrams = "\\1-grams:\n-99 <s>\n-1 </s>\n+0.00001 w\n";
    folder.write("lm.arpa", format!("\\data\\\nngram 1=3\n{unigrams}\\end\\\n"));
    assert_eq!(feature_values(&k_best_lists(&folder, "--model .", "w\n"), "w", "LM0"), "-2.30256");
    assert_eq!(
        feature_values(&k_best_lists(&folder, "--model .", "q\n"), "q", "LM0"),
        "-232.561",
        "no <unk> gives -100"
    );

    // Only the longest n-gram is listed: all its contexts and suffixes were pruned.
    let counts: String =
        (2..=10).map(|order| format!("ngram {order}={}\n", usize::from(order == 10))).collect();
    let nine = ["w"; 9].join(" ");
    let unigrams = unigrams.replace("+0.00001", "-1");
    folder.write(
        "lm.arpa",
        format!("\\data\\\nngram 1=3\n{counts}{unigrams}\\10-grams:\n0 <s> {nine}\n\\end\\\n"),
    );
    assert_eq!(feature_values(&k_best_lists(&folder, "--model .", &nine), &nine, "LM0"), "-20.7233");
}

#[test]
fn a_probability_of_zero_is_floored_under_any_weight() {
    let folder = Folder::tiny();
    folder.edit("phrase-table", "0.9 0.3", "0 0.3");
    for weight in ["1", "0", "-1"] {
        let lists =
            k_best_lists(&folder, &format!("--model . --weight TranslationModel0[0]={weight}"), "Mann\n");
        assert_eq!(feature_values(&lists, "husband", "TranslationModel0"), "-100 -1.20397");
        assert!(!lists.contains("NaN") && !lists.contains("inf"));
    }
}

#[test]
fn faults_are_named_with_their_file_and_line() {
    let faults = [
        ("phrase-table", "0.9 0.3", "0,9 0.3", ["phrase-table:3", "comma"]),
        ("phrase-table", "0.9 0.3", "nan 0.3", ["phrase-table:3", "finite"]),
        ("phrase-table", "0.9 0.3", "-0.9 0.3", ["phrase-table:3", "negative"]),
        ("phrase-table", "0.9 0.3", "0.9", ["phrase-table:3", "expected 2 scores"]),
        ("phrase-table", " ||| 0.5 0.5 ||| 0-0 1-1\n", "", ["phrase-table:10", "cut short"]),
        ("phrase-table", "0.5 ||| 0-0 1-1\n", "0.", ["phrase-table:10", "cut short"]),
        ("lm.arpa", "\n\\end\\\n", "", ["lm.arpa:29", "cut short"]),
        ("lm.arpa", "-1.5\tbites", "-1,5\tbites", ["lm.arpa:13", "comma"]),
        ("lm.arpa", "ngram 2=11", "ngram 2=12", ["lm.arpa:3", "11 follow"]),
        ("moses.ini", "Distortion\n", "ProbingPT path=x\n", ["moses.ini:4", "ProbingPT"]),
        ("moses.ini", "path=lm.arpa", "path=lm.arpa factor=1", ["moses.ini:5", "factor=1"]),
        ("moses.ini", "path=lm.arpa", "path=gone", ["moses.ini:5", "gone"]),
        ("moses.ini", "[weight]", "[search-algorithm]\n3\n[weight]", ["moses.ini:10", "search-algorithm"]),
        ("moses.ini", "[weight]", "[drop-unknown]\n[weight]", ["moses.ini:9", "[drop-unknown]"]),
        ("moses.ini", "[weight]", "[drop-unknown]\n1\n[weight]", ["moses.ini:10", "[drop-unknown] 1"]),
        ("moses.ini", "0.2 0.2\n", "0.2 0.2\n[made-up]", ["moses.ini:14", "[made-up]"]),
        ("moses.ini", "[weight]", "[xml-input]\nexclusive\n[weight]", ["moses.ini:10", "exclusive"]),
        ("lm.arpa", "\\data\\", "iARPA\n\n\\data\\", ["lm.arpa:1", "IRSTLM's iARPA"]),
        ("moses.ini", "0.2 0.2", "0.2", ["moses.ini:13", "takes 2 weights"]),
        ("w.yaml", "Distortion0", "LM0", ["w.yaml:2", "twice"]),
        ("w.yaml", "Distortion0", "Distorsion0", ["w.yaml:2", "nearest is `Distortion0`"]),
        ("w.yaml", "0.1", ".inf", ["w.yaml:2", "Distortion0"]),
        ("w.yaml", "LM0: ", "LM0:\u{a0}", ["w.yaml:1", "no-break space"]),
        ("w.yaml", "LM0: 0", "version: 2", ["w.yaml:1", "newer"]),
    ];
    for (file, old, new, expected) in faults {
        let folder = Folder::tiny();
        folder.write("moses.ini", INI);
        folder.write("w.yaml", "LM0: 0\nDistortion0: 0.1\n");
        folder.edit(file, old, new);
        folder.refuses("decode --model moses.ini --weights w.yaml", &expected);
    }
}

#[test]
fn foreign_characters_are_counted_when_asked_for() {
    let folder = Folder::tiny();
    assert!(!k_best_lists(&folder, "--model .", "Größe\n").contains("Foreign"));
    folder.edit("model.yaml", "  - type: word-count", "  - {type: foreign-characters, characters: Gre}");
    assert_eq!(
        feature_values(&k_best_lists(&folder, "--model .", "Größe\n"), "Größe", "ForeignCharacters0"),
        "2"
    );
}
