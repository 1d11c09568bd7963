//! The routes that follow LibreTranslate's protocol, so that its clients work.

use std::range::Range;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Request, State};
use axum::http::header;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::html_text::prose_ranges;
use super::limits;
use super::refusal::{Answer, Refusal, check_range};
use super::served::Served;
use super::state::Shared;
use crate::records::{Monitor, Observer};

/// The source language of a client that leaves it to the server.
const AUTO: &str = "auto";

#[derive(Deserialize)]
pub struct TranslateRequest {
    q: Option<Texts>,
    source: Option<String>,
    target: Option<String>,
    format: Option<Format>,
    alternatives: Option<usize>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be a text or a list of texts")]
enum Texts {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Text,
    Html,
}

/// Clients send the fields as JSON, as either kind of form, or in the query string.
impl<S: Send + Sync> FromRequest<S> for TranslateRequest {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        let mut fields = Map::new();
        add_form(&mut fields, request.uri().query().unwrap_or_default().as_bytes())?;
        let kind = request.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let kind = kind.unwrap_or_default().to_ascii_lowercase();
        if kind.starts_with("multipart/") {
            let form = Multipart::from_request(request, state).await;
            let form = form.map_err(|error| Refusal::unreadable(error.status(), error.body_text()))?;
            add_parts(&mut fields, form).await?;
        } else {
            let body = Bytes::from_request(request, state).await;
            let body = body.map_err(|error| Refusal::unreadable(error.status(), error.body_text()))?;
            if kind.contains("json") && !body.is_empty() {
                let object = serde_json::from_slice::<Map<_, _>>(&body);
                fields.extend(
                    object.map_err(|cause| Refusal::bad(format!("the body is no JSON object: {cause}")))?,
                );
            } else {
                add_form(&mut fields, &body)?;
            }
        }
        // A form has only strings, and an empty one is a field that was left out.
        fields.retain(|_, value| *value != "");
        if let Some(count) = fields.get_mut("alternatives")
            && let Some(Ok(number)) = count.as_str().map(str::parse::<usize>)
        {
            *count = number.into();
        }
        serde_path_to_error::deserialize(Value::Object(fields))
            .map_err(|cause| Refusal::bad(cause.to_string()))
    }
}

fn add_form(fields: &mut Map<String, Value>, form: &[u8]) -> Result<(), Refusal> {
    if percent_encoding::percent_decode(form).decode_utf8().is_err() {
        return Err(Refusal::bad("the text must be in UTF-8"));
    }
    for (name, value) in form_urlencoded::parse(form) {
        add_field(fields, name.into_owned(), value.into_owned());
    }
    Ok(())
}

async fn add_parts(fields: &mut Map<String, Value>, mut form: Multipart) -> Result<(), Refusal> {
    let refuse = |error: axum::extract::multipart::MultipartError| {
        Refusal::unreadable(error.status(), error.body_text())
    };
    while let Some(part) = form.next_field().await.map_err(refuse)? {
        let name = part.name().unwrap_or_default().to_owned();
        let text = String::from_utf8(part.bytes().await.map_err(refuse)?.into());
        add_field(fields, name, text.map_err(|_| Refusal::bad("the text must be in UTF-8"))?);
    }
    Ok(())
}

/// A field that is repeated becomes a list.
fn add_field(fields: &mut Map<String, Value>, name: String, value: String) {
    match fields.entry(name).or_insert(Value::Null) {
        Value::Array(list) => list.push(value.into()),
        field @ Value::Null => *field = value.into(),
        field => *field = json!([field.take(), value]),
    }
}

/// A text, and the stretches of it that are translated one by one. All else is passed on as it is.
struct Document<'a> {
    text: &'a str,
    format: Format,
    stretches: Vec<Range<usize>>,
}

impl<'a> Document<'a> {
    fn new(text: &'a str, format: Format) -> Self {
        let range_of = |part: &str| text.substr_range(part.trim()).filter(|range| !range.is_empty());
        let stretches = match format {
            Format::Text => text.split(['\n', '\r']).filter_map(range_of).collect(),
            Format::Html => {
                prose_ranges(text).into_iter().filter_map(|range| range_of(&text[range])).collect()
            }
        };
        Self { text, format, stretches }
    }

    /// Each stretch as a line of plain text.
    fn lines(&self) -> impl Iterator<Item = String> {
        self.stretches.iter().map(|range| {
            let stretch = &self.text[*range];
            match self.format {
                Format::Text => stretch.to_owned(),
                Format::Html => {
                    Vec::from_iter(html_escape::decode_html_entities(stretch).split_ascii_whitespace())
                        .join(" ")
                }
            }
        })
    }

    /// The text, with the next of these translations in the place of each stretch.
    fn write(&self, translations: &mut impl Iterator<Item = String>) -> String {
        let mut written = String::new();
        let mut end = 0;
        for (range, translation) in self.stretches.iter().zip(translations) {
            written += &self.text[end..range.start];
            match self.format {
                Format::Text => written += &translation,
                Format::Html => written += &html_escape::encode_text(&translation),
            }
            end = range.end;
        }
        written + &self.text[end..]
    }

    /// The next best translations. Only a text of one stretch has any.
    fn alternatives(&self, served: &Served, best: &str, count: usize) -> crate::Result<Vec<String>> {
        let [line] = &Vec::from_iter(self.lines())[..] else { return Ok(Vec::new()) };
        let list = served.translator.k_best(line, count + 1)?.into_iter();
        let texts: indexmap::IndexSet<_> =
            list.map(|entry| self.write(&mut [entry.text].into_iter())).collect();
        Ok(texts.into_iter().filter(|text| text != best).take(count).collect())
    }
}

/// `POST /translate`
pub async fn translate(State(state): Shared, request: TranslateRequest) -> Answer<Value> {
    check_languages(&state.served, &request)?;
    state.batch_queue.join()?.run(move |monitor| answer(&state.served, &request, monitor)).await
}

fn answer(served: &Served, request: &TranslateRequest, monitor: &Monitor) -> Result<Value, Refusal> {
    let texts = match &request.q {
        Some(Texts::One(text)) => std::slice::from_ref(text),
        Some(Texts::Many(texts)) if !texts.is_empty() => texts,
        _ => return Err(Refusal::bad("give the text to translate as `q`")),
    };
    let alternative_count = request.alternatives.unwrap_or(0);
    check_range("`alternatives`", alternative_count, 0..=limits::ALTERNATIVES)?;
    let documents =
        Vec::from_iter(texts.iter().map(|text| Document::new(text, request.format.unwrap_or_default())));
    let lines = Vec::from_iter(documents.iter().flat_map(Document::lines));
    check_range("the number of lines", lines.len(), 0..=limits::LINES)?;

    let mut translations =
        served.translator.translate_batch(&lines, monitor)?.into_iter().map(|best| best.text);
    let translated = Vec::from_iter(documents.iter().map(|document| document.write(&mut translations)));
    // Each field of the answer is a list exactly if `q` is one.
    let shaped =
        |mut list: Value| if matches!(request.q, Some(Texts::One(_))) { list[0].take() } else { list };
    let mut answer = json!({ "translatedText": shaped(json!(translated)) });
    if request.source.as_deref() == Some(AUTO) {
        let language = json!({ "language": served.source_code(), "confidence": 100 });
        answer["detectedLanguage"] = shaped(json!(vec![language; texts.len()]));
    }
    if alternative_count > 0 {
        let mut lists = Vec::new();
        for (document, best) in documents.iter().zip(&translated) {
            monitor.check_cancelled()?;
            lists.push(document.alternatives(served, best, alternative_count)?);
        }
        answer["alternatives"] = shaped(json!(lists));
    }
    Ok(answer)
}

/// Refuses another pair of languages than the model's, if that is known. A region, as in `en-GB`, is ignored.
fn check_languages(served: &Served, request: &TranslateRequest) -> Result<(), Refusal> {
    let Some(own) = &served.languages else { return Ok(()) };
    let language_of = |code: &str| code.split(['-', '_']).next().unwrap_or_default().to_lowercase();
    let fits =
        |asked: Option<&str>, own: &str| asked.is_none_or(|asked| language_of(asked) == language_of(own));
    let source = request.source.as_deref().filter(|&source| source != AUTO);
    if fits(source, &own.source) && fits(request.target.as_deref(), &own.target) {
        return Ok(());
    }
    Err(Refusal::bad(format!("this server translates only from `{}` to `{}`", own.source, own.target)))
}

/// `GET /languages`
pub async fn languages(State(state): Shared) -> Json<Value> {
    let source = state.served.source_code();
    let target = state.served.target_code();
    let mut languages = vec![json!({ "code": source, "name": source, "targets": [target] })];
    if target != source {
        languages.push(json!({ "code": target, "name": target, "targets": [] }));
    }
    Json(languages.into())
}

/// `GET /frontend/settings`
pub async fn settings(State(state): Shared) -> Json<Value> {
    let language = |code| json!({ "code": code, "name": code });
    Json(json!({
        "apiKeys": false,
        "keyRequired": false,
        // The limit is in bytes, and -1 says that there is none in characters.
        "charLimit": -1,
        "frontendTimeout": 500,
        "suggestions": false,
        "filesTranslation": false,
        "supportedFilesFormat": [],
        "language": { "source": language(state.served.source_code()), "target": language(state.served.target_code()) },
    }))
}
