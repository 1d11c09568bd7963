//! The names and codes by which a header or a user refers to a language.

/// For each language, its two-letter code and then its other codes and names.
const LANGUAGES: &str = "\
    af afr afrikaans, am amh amharic, ar ara arabic العربية, bg bul bulgarian, bn bengali, ca catalan català, \
    cs ces czech čeština, cy cym welsh cymraeg, da danish dansk, de deu ger german deutsch allemand alemán, \
    el ell greek ελληνικά, en eng english englisch anglais inglés, eo epo esperanto, \
    es spa spanish español spanisch espagnol, et estonian, eu eus basque, fa fas persian, fi finnish suomi, \
    fr fra fre french français französisch francés, ga gle irish, gl glg galician, ha hausa, he heb hebrew עברית, \
    hi hin hindi, hr hrv croatian, hu hungarian magyar, hy hye armenian, ind indonesian, is isl icelandic, \
    it ita italian italiano italienisch, ja jpn japanese 日本語, ka kat georgian, kk kaz kazakh, km khm khmer, \
    ko kor korean 한국어, la lat latin, lt lithuanian, lv lav latvian, ms msa malay, mt mlt maltese, \
    nb nob norwegian norsk, ne nep nepali, nl nld dutch nederlands, pl pol polish polski, \
    pt por portuguese português, ro ron romanian, ru rus russian русский russisch, sk slk slovak, \
    sl slv slovene slovenian, sq sqi albanian, sr srp serbian, sv swe swedish svenska, sw swa swahili, \
    ta tamil, te telugu, th tha thai, tl tgl tagalog, tr tur turkish türkçe, uk ukr ukrainian українська, \
    ur urd urdu, vi vie vietnamese, yo yor yoruba, zh zho cmn chinese 中文, zu zul zulu";

/// The code of a common language, given any of its codes or names in small letters.
pub(super) fn language_code(word: &str) -> Option<&'static str> {
    let names = LANGUAGES.split(", ").find(|names| names.split(' ').any(|name| name == word))?;
    names.split(' ').next()
}

/// Whether `name` means the language `tag`. `en` and `English` mean `en-GB`, but `en-US` does not.
pub(crate) fn names_language(name: &str, tag: &str) -> bool {
    let name = name.trim().to_lowercase().replace('_', "-");
    let tag = tag.trim().to_lowercase().replace('_', "-");
    let language = tag.split(['-', ' ']).next().unwrap_or_default();
    tag == name
        || tag.starts_with(&format!("{name}-"))
        || language_code(&name).is_some_and(|code| language_code(language) == Some(code))
}
